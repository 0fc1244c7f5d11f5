name: web
replicas: 3
ports: [80, 443]
launched: 2026-01-02
