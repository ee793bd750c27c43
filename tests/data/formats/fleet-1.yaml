# Frozen. It stands for the fleet files that users already have, so it must never be edited.
format: 1
roots:
  - path: teams/*
    workspace: blue
    vars: { zone: auto }
    env: { TEAM: data }
  - path: platform
    each: [dev, prod]
    profile: "{each}"
    var_files: ["env/{each}.tfvars"]
    backend_config: ["path=env/{each}.tfstate"]
  - path: bundles/*.json
    bundle_target: prod
