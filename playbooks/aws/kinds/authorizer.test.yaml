format: 1
test: reads an object that has every guarded and identifying path
playbook: aws-authorizer-cache-zero
config: { authorizer_result_ttl_in_seconds: 0 }
state: { id: auth, rest_api_id: api }
response:
  name: jwt
  type: TOKEN
  authorizerResultTtlInSeconds: 0
  authorizerUri: arn:aws:apigateway:us-east-1:lambda:path/2015-03-31/functions/check/invocations
  authorizerCredentials: arn:aws:iam::123456789012:role/invoke
  identitySource: method.request.header.Authorization
  identityValidationExpression: ^Bearer
  providerARNs: []
expect: { status: in_sync }
