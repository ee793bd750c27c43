resource "terraform_data" "on" { input = "overridden" }
