<?xml version="1.0" encoding="UTF-8"?>
<newsMessage xmlns="http://iptc.org/std/nar/2006-10-01/">
  <itemSet>
    <newsItem guid="urn:harbour:picture:1">
      <itemMeta><itemClass qcode="ninat:picture"/></itemMeta>
      <contentMeta><headline>The ferry at dawn</headline></contentMeta>
    </newsItem>
    <newsItem guid="urn:harbour:1" version="1" xml:lang="en">
      <itemMeta>
        <itemClass qcode="ninat:text"/>
        <provider literal="Harbour Wire"/>
        <versionCreated>2016-06-29T12:00:00Z</versionCreated>
        <pubStatus qcode="stat:usable"/>
        <edNote>Not for publication</edNote>
      </itemMeta>
      <contentMeta>
        <urgency>3</urgency>
        <subject literal="11000000"/>
        <slugline>FERRY</slugline>
        <headline role="hlrole:sub">A reef</headline>
        <headline>Ferry runs aground off Skarvøy</headline>
      </contentMeta>
      <contentSet>
        <inlineXML contenttype="application/xhtml+xml">
          <html xmlns="http://www.w3.org/1999/xhtml"><body><p>The ferry struck a reef.</p><p>Nobody was hurt.</p></body></html>
        </inlineXML>
      </contentSet>
    </newsItem>
  </itemSet>
</newsMessage>
