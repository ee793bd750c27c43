resource "terraform_data" "this" { input = "unit" }
