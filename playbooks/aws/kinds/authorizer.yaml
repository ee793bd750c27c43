format: 1
kind: aws/authorizer
noun: authorizer
api:
  cloud: aws
  service: apigateway
  service_id: API Gateway
  protocol: rest
  limits:
    - { calls: all, rate: 10, burst: 40 }
permissions:
  read: [apigateway:GET]
  write: [apigateway:PATCH]

id:
  api: "{{ state.rest_api_id }}"
  authorizer: "{{ state.id }}"
name: "{{ live.name }}"

# There is no `list`, since authorizers can be listed only one API at a time.
read:
  get: /restapis/{{ id.api }}/authorizers/{{ id.authorizer }}
  headers:
    Accept: application/json

witness: [name, region]
guard:
  - name
  - type
  - authorizerUri
  - authorizerCredentials
  - identitySource
  - identityValidationExpression
  - providerARNs

# API Gateway can refuse two changes to one API at once.
lock: "{{ id.api }}"

rules:
  - then: note
    reason: A stage may keep the old setting until the API is deployed again.

write:
  - patch: /restapis/{{ id.api }}/authorizers/{{ id.authorizer }}
    covers: [authorizerResultTtlInSeconds]
    headers:
      Accept: application/json
    body:
      patchOperations:
        - op: replace
          path: /authorizerResultTtlInSeconds
          # A patch operation's value is always text.
          value: "{{ after.authorizerResultTtlInSeconds | string }}"
