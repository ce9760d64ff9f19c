<?xml version="1.0" encoding="UTF-8"?>
<config>
  <luceneMatchVersion>9.12</luceneMatchVersion>
  <schemaFactory class="ClassicIndexSchemaFactory"/>
  <directoryFactory name="DirectoryFactory" class="solr.NRTCachingDirectoryFactory"/>

  <indexConfig>
    <ramBufferSizeMB>96</ramBufferSizeMB>
  </indexConfig>

  <updateHandler class="solr.DirectUpdateHandler2">
    <!-- The store records what is unpublished, so the update log is needed only for replica recovery. -->
    <updateLog enable="${facetry.replicated:true}"/>
    <autoCommit>
      <maxSize>512m</maxSize>
      <openSearcher>false</openSearcher>
    </autoCommit>
  </updateHandler>

  <query>
    <maxBooleanClauses>1024</maxBooleanClauses>
    <filterCache maxRamMB="48" autowarmCount="0"/>
    <queryResultCache size="128" autowarmCount="0"/>
    <queryResultMaxDocsCached>200</queryResultMaxDocsCached>
  </query>

  <requestDispatcher>
    <requestParsers formdataUploadLimitInKB="65536"/>
    <httpCaching never304="true"/>
  </requestDispatcher>

  <requestHandler name="/select" class="solr.SearchHandler">
    <lst name="defaults">
      <str name="echoParams">none</str>
      <str name="df">paperId</str>
    </lst>
  </requestHandler>

  <!-- With one shard and one replica there is nowhere to route a row, and the distributor is a no-op. -->
  <updateRequestProcessorChain name="rows" default="true">
    <processor class="solr.${facetry.distributor:Distributed}UpdateProcessorFactory"/>
    <processor class="solr.RunUpdateProcessorFactory"/>
  </updateRequestProcessorChain>

  <!-- Rows are routed by paperId. The ontology's rows are sent with a blank one, which is removed here. -->
  <updateRequestProcessorChain name="paperless">
    <processor class="solr.${facetry.distributor:Distributed}UpdateProcessorFactory"/>
    <processor class="solr.RemoveBlankFieldUpdateProcessorFactory"/>
    <processor class="solr.RunUpdateProcessorFactory"/>
  </updateRequestProcessorChain>

  <!-- Solr would expand ${a} in any parameter, and abstracts are full of LaTeX. -->
  <initParams path="/select,/update/**">
    <lst name="invariants">
      <bool name="expandMacros">false</bool>
    </lst>
  </initParams>

  <!-- Scores on several shards equal those on one. -->
  <statsCache class="org.apache.solr.search.stats.ExactStatsCache"/>
</config>
