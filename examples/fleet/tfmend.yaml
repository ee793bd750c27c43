format: 1
roots:
  - path: teams/*
    profile: prod
  - path: platform
    each: [dev, prod]
    workspace: "{each}"
    profile: "{each}"
    var_files: ["env/{each}.tfvars"]
