provider "aws" {
  region = var.region
}

locals {
  disks = {
    "/dev/sdf" = 250 # This was 100.
    "/dev/sdg" = 20
  }
}

resource "aws_instance" "broker" {
  count = 2

  ami           = var.ami
  instance_type = "m7i.large"

  dynamic "ebs_block_device" {
    for_each = local.disks

    content {
      device_name = ebs_block_device.key
      volume_size = ebs_block_device.value
      volume_type = "gp3"
    }
  }

  tags = {
    Name = "broker-${count.index}"
  }
}
