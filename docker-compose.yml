# The portal and its Solr. See docs/deployment.md.
services:
  solr:
    image: solr:10.1.0
    environment:
      FACETRY_SOLR_PASSWORD: ${FACETRY_SOLR_PASSWORD:?set it in .env, for example to the output of openssl rand -hex 24}
      SOLR_HEAP: ${FACETRY_SOLR_HEAP:-2g}
      SOLR_HOST_ADVERTISE: solr # the node keeps its name when the container is made anew
      SOLR_ZOOKEEPER_EMBEDDED_HOST: 127.0.0.1 # ZooKeeper has no password, so no other container may reach it
      SOLR_OPTS: -XX:-UseBASE64Intrinsics # mitigates CVE-2026-114938 in an image with an unpatched Java
      SOLR_LOG_LEVEL: WARN
      SOLR_LOGS_REQUESTLOG_ENABLED: "false"
    volumes:
      - solr:/var/solr
      - ./deploy/set-password.sh:/docker-entrypoint-initdb.d/set-password.sh:ro
    networks: [search]
    healthcheck:
      # The address goes through a pipe, to keep the password out of the process list.
      test: >-
        echo "http://facetry:$$FACETRY_SOLR_PASSWORD@127.0.0.1:8983/solr/admin/info/health?requireHealthyCores=true"
        | wget --quiet --no-proxy --auth-no-challenge --tries=1 --output-document=/dev/null --input-file=-
      interval: 10s
      timeout: 5s
      retries: 6
      start_period: 3m
    stop_grace_period: 1m
    restart: unless-stopped

  portal:
    build: .
    init: true
    hostname: facetry # constant, as a home on a network volume belongs to one host name
    environment:
      FACETRY_SOLR_URL: http://facetry:${FACETRY_SOLR_PASSWORD}@solr:8983/solr
      FACETRY_HOSTS: ${FACETRY_HOSTS:-localhost} # the container listens on every address, so name the portal's
      # Passed on from .env. docs/deployment.md describes them.
      FACETRY_ADMIN_PASSWORD:
      FACETRY_PREFIX:
      FACETRY_PROXY:
      FACETRY_ALLOWED_NETWORKS:
      FACETRY_READER_HEADER:
      FACETRY_OIDC_ISSUER:
      FACETRY_OIDC_CLIENT_ID:
      FACETRY_OIDC_CLIENT_SECRET:
      FACETRY_OIDC_SCOPES:
      FACETRY_OIDC_CLAIM:
      FACETRY_METRICS_TOKEN:
      FACETRY_SITE_NAME:
      FACETRY_LOGO:
      FACETRY_COLOR:
      FACETRY_FOOTER_LINKS:
      FACETRY_OPENURL:
      FACETRY_OPENURL_LABEL:
      FACETRY_WORKERS:
      FACETRY_WEB_WORKERS:
      FACETRY_EMBEDDING_MODEL:
      FACETRY_SMTP_URL:
      FACETRY_SMTP_USER:
      FACETRY_SMTP_PASSWORD:
      FACETRY_MAIL_FROM:
      FACETRY_EMAIL:
      NCBI_API_KEY:
    ports:
      - ${FACETRY_LISTEN:-127.0.0.1:8000}:8000
    volumes:
      - home:/var/lib/facetry
      - cache:/var/cache/facetry
    networks: [default, search]
    depends_on:
      solr:
        condition: service_healthy
    restart: unless-stopped

networks:
  search:
    internal: true

volumes:
  home:
  cache:
  solr:
