resource "terraform_data" "this" { input = [path.module, file("${path.module}/../shared.txt")] }
