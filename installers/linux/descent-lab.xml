<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-descent-lab">
    <comment>Descent Lab scene</comment>
    <comment xml:lang="ar">مشهد Descent Lab</comment>
    <sub-class-of type="text/plain"/>
    <icon name="descent-lab"/>
    <glob pattern="*.descent"/>
  </mime-type>
</mime-info>
