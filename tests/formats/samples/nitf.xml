<?xml version="1.0" encoding="UTF-8"?>
<nitf baselang="en">
  <head>
    <title>1 SHIPPING Ferry</title>
    <tobject><tobject.subject tobject.subject.refnum="11000000"/></tobject>
    <docdata management-status="usable">
      <doc-id id-string="harbour-1"/>
      <urgency ed-urg="3"/>
      <date.issue norm="20160629T130000+0100"/>
      <du-key key="ferry" version="1"/>
      <key-list><keyword key="FERRY"/></key-list>
      <doc.copyright holder="Harbour Wire"/>
    </docdata>
  </head>
  <body>
    <body.head><hedline><hl1>Ferry runs aground off Skarvøy</hl1></hedline></body.head>
    <body.content><p>The ferry struck a <location>reef</location>.</p><p>Nobody was hurt.</p></body.content>
  </body>
</nitf>
