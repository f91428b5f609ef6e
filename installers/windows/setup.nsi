; Installs for one user, with no administrator's rights. build.py defines VERSION, FOLDER, OUTPUT,
; ICON, BANNER, KILOBYTES and COMPRESSOR.

Target amd64-unicode
SetCompressor /SOLID ${COMPRESSOR}
RequestExecutionLevel user
ManifestDPIAware true
Name "Descent Lab"
BrandingText "Descent Lab ${VERSION}"
OutFile "${OUTPUT}"

!define APP "$INSTDIR\Descent Lab.exe"
; The only folder that is ever deleted whole. Scenes that were saved beside it stay.
!define RUNTIME "$INSTDIR\descent-runtime"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\DescentLab"
!define FILE_TYPE "Software\Classes\DescentLab.Scene"
InstallDir "$LOCALAPPDATA\Programs\Descent Lab"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation

!include MUI2.nsh
!include LogicLib.nsh
!include Integration.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${BANNER}"
!define MUI_FINISHPAGE_RUN "${APP}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Arabic
LangString Running ${LANG_ENGLISH} "Descent Lab is running. Save your work and close it, then try again."
LangString Running ${LANG_ARABIC} "التطبيق قيد التشغيل. احفظ عملك وأغلقه، ثم أعد المحاولة."

; A library that is in use cannot be opened for writing.
!macro RemoveRuntime
  ${DoWhile} ${FileExists} "${RUNTIME}\python31*.dll"
    FindFirst $0 $1 "${RUNTIME}\python31*.dll"
    FindClose $0
    ClearErrors
    FileOpen $0 "${RUNTIME}\$1" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION $(Running) /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
  RMDir /r "${RUNTIME}"
!macroend

Section
  !insertmacro RemoveRuntime
  SetOutPath $INSTDIR
  File /r "${FOLDER}/*"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  SetOutPath $DOCUMENTS  ; where the shortcut starts, and so where scenes are first saved
  CreateShortcut "$SMPROGRAMS\Descent Lab.lnk" "${APP}"

  WriteRegStr HKCU "Software\Classes\.descent" "" DescentLab.Scene
  WriteRegStr HKCU "${FILE_TYPE}" "" "Descent Lab scene"
  WriteRegStr HKCU "${FILE_TYPE}\DefaultIcon" "" "${APP},0"
  WriteRegStr HKCU "${FILE_TYPE}\shell\open\command" "" '"${APP}" "%1"'
  ${NotifyShell_AssocChanged}

  WriteRegStr HKCU "${ENTRY}" DisplayName "Descent Lab"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "${APP},0"
  WriteRegStr HKCU "${ENTRY}" Publisher "The Descent Lab authors"
  WriteRegStr HKCU "${ENTRY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\Uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveRuntime
  Delete "${APP}"
  Delete "$INSTDIR\descent-lab.exe"
  Delete "$INSTDIR\NOTICES.txt"
  Delete "$INSTDIR\Uninstall.exe"
  RMDir $INSTDIR
  RMDir /r "$LOCALAPPDATA\descent-lab\gpu-cpython-313"
  RMDir "$LOCALAPPDATA\descent-lab"
  Delete "$SMPROGRAMS\Descent Lab.lnk"

  ReadRegStr $0 HKCU "Software\Classes\.descent" ""
  ${If} $0 == DescentLab.Scene
    DeleteRegKey HKCU "Software\Classes\.descent"
  ${EndIf}
  DeleteRegKey HKCU "${FILE_TYPE}"
  DeleteRegKey HKCU "${ENTRY}"
  ${NotifyShell_AssocChanged}
SectionEnd
