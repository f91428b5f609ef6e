#!/bin/bash
# On a Mac: signs the app in a disk image, and writes a new image of it.
#   sign.sh BUILT.dmg SIGNED.dmg IDENTITY [PROFILE]
# IDENTITY is a "Developer ID Application" certificate, or - for an ad hoc signature. With PROFILE,
# made by `xcrun notarytool store-credentials`, the image is also notarised and stapled.
set -euo pipefail
if (($# < 3)); then
  sed -n '2,5s/^# \{0,1\}//p' "$0" >&2
  exit 2
fi
built=$1 signed=$2 identity=$3 profile=${4:-}
# The native engine writes machine code, and the LGPL lets a user replace Qt.
entitlements=$(dirname "$0")/entitlements.plist
work=$(mktemp -d)
trap 'hdiutil detach -quiet "$work/volume" || true; rm -rf "$work"' EXIT
app="$work/content/Descent Lab.app"

sign() {
  local stamp=--timestamp
  [[ $identity != - ]] || stamp=--timestamp=none
  codesign --force --options runtime "$stamp" --sign "$identity" "$@"
}

hdiutil attach -quiet -nobrowse -readonly -mountpoint "$work/volume" "$built"
ditto "$work/volume/Descent Lab.app" "$app"
chmod -R u+w "$app"
ln -s /Applications "$work/content/Applications"

# Each library is signed apart from its folder: the wheels' frameworks lack the links that
# codesign expects of a bundle.
while IFS= read -r -d '' library; do
  alone=$work/$(basename "$library")
  mv "$library" "$alone"
  sign "$alone"
  mv "$alone" "$library"
done < <(find "$app/Contents/Resources" -type f \
  \( -name '*.so' -o -name '*.dylib' -o -path '*.framework/Versions/A/Qt*' \) -print0)
sign --entitlements "$entitlements" "$app"/Contents/MacOS/python3*
sign --entitlements "$entitlements" "$app"
codesign --verify --strict "$app"

hdiutil create -quiet -ov -volname "Descent Lab" -fs HFS+ -format ULMO -srcfolder "$work/content" "$signed"
sign "$signed"
if [[ $profile ]]; then
  xcrun notarytool submit "$signed" --keychain-profile "$profile" --wait
  xcrun stapler staple "$signed"
fi
