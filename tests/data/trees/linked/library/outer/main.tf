module "inner" { source = "../inner" }

output "path" { value = path.module }
