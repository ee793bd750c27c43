module "linked" { source = "./link" }

module "installed" { source = "git::file:///REPOSITORY//outer?ref=v1" }
