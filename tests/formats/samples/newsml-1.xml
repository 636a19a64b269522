<?xml version="1.0" encoding="UTF-8"?>
<NewsML Version="1.2">
  <NewsItem>
    <Identification>
      <NewsIdentifier>
        <ProviderId>harbour.example</ProviderId><DateId>20160629</DateId><NewsItemId>1</NewsItemId>
        <RevisionId PreviousRevision="0" Update="N">1</RevisionId>
      </NewsIdentifier>
    </Identification>
    <NewsManagement>
      <ThisRevisionCreated>20160629T120000Z</ThisRevisionCreated>
      <Status FormalName="Usable"/>
      <Urgency FormalName="3"/>
    </NewsManagement>
    <NewsComponent>
      <NewsLines><HeadLine>Ferry runs aground off Skarvøy</HeadLine><SlugLine>FERRY</SlugLine></NewsLines>
      <AdministrativeMetadata><Provider><Party FormalName="Harbour Wire"/></Provider></AdministrativeMetadata>
      <DescriptiveMetadata>
        <Language FormalName="en"/>
        <SubjectCode><Subject FormalName="11000000"/></SubjectCode>
      </DescriptiveMetadata>
      <ContentItem>
        <MediaType FormalName="Text"/>
        <DataContent><p>The ferry struck a reef.</p><p>Nobody was hurt.</p></DataContent>
      </ContentItem>
    </NewsComponent>
  </NewsItem>
</NewsML>
