format: 1
id: aws-authorizer-cache-zero
title: An API Gateway authorizer caches for 300 seconds although the config says 0
about: >-
  The provider took `authorizer_result_ttl_in_seconds = 0` for unset when it created an authorizer,
  which kept AWS's default. A second terraform apply also repairs it.
references:
  - https://github.com/hashicorp/terraform-provider-aws/issues/12633
  - https://github.com/hashicorp/terraform-provider-aws/issues/705
  - https://github.com/hashicorp/terraform-provider-aws/pull/12643
provider:
  source: hashicorp/aws
  affected: "<3.0.0"
lasts: true
checked:
  date: 2026-12-25
  against: the API Gateway model in botocore 1.45.8
  reproduced: 2.30.0

resource: aws_api_gateway_authorizer
kind: aws/authorizer

fields:
  - config: authorizer_result_ttl_in_seconds
    live: authorizerResultTtlInSeconds
    type: number
    when: want == 0

rules:
  - when: live | at("type") != "COGNITO_USER_POOLS"
    then: cost
    reason: Every request will invoke the authorizer's function.
