resource "terraform_data" "which" { input = ["tf", local.json] }
