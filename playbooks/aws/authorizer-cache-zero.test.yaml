format: 1
test: turns the cache off
playbook: aws-authorizer-cache-zero
config: { authorizer_result_ttl_in_seconds: 0 }
state: { id: auth, rest_api_id: api }
response: { name: jwt, type: REQUEST, authorizerResultTtlInSeconds: 300 }
expect:
  status: repair
  risks: [cost]
  changes: [{ path: authorizerResultTtlInSeconds, live: 300, wanted: 0 }]
  reason: until the API is deployed again
writes:
  - patch: /restapis/api/authorizers/auth
    body: { patchOperations: [{ op: replace, path: /authorizerResultTtlInSeconds, value: "0" }] }
    then: { authorizerResultTtlInSeconds: 0 }
---
format: 1
test: costs nothing where no function is invoked
playbook: aws-authorizer-cache-zero
config: { authorizer_result_ttl_in_seconds: 0 }
state: { id: auth, rest_api_id: api }
response: { name: jwt, type: COGNITO_USER_POOLS, authorizerResultTtlInSeconds: 300 }
expect:
  status: repair
  changes: [{ path: authorizerResultTtlInSeconds, live: 300, wanted: 0 }]
writes:
  - patch: /restapis/api/authorizers/auth
    body: { patchOperations: [{ op: replace, path: /authorizerResultTtlInSeconds, value: "0" }] }
    then: { authorizerResultTtlInSeconds: 0 }
---
format: 1
test: leaves an authorizer with no cache alone
playbook: aws-authorizer-cache-zero
config: { authorizer_result_ttl_in_seconds: 0 }
state: { id: auth, rest_api_id: api }
response: { name: jwt, type: REQUEST, authorizerResultTtlInSeconds: 0 }
expect: { status: in_sync }
---
format: 1
test: leaves any other time to the provider
playbook: aws-authorizer-cache-zero
config: { authorizer_result_ttl_in_seconds: 60 }
state: { id: auth, rest_api_id: api }
response: { name: jwt, type: REQUEST, authorizerResultTtlInSeconds: 300 }
expect: { status: skipped }
---
format: 1
test: asks nothing when the time is omitted
playbook: aws-authorizer-cache-zero
config: { name: jwt }
state: { id: auth, rest_api_id: api }
response: { name: jwt, type: REQUEST, authorizerResultTtlInSeconds: 300 }
expect: { status: skipped }
