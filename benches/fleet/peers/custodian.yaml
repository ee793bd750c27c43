policies:
  - name: drain-at-once
    resource: aws.app-elb-target-group
    filters:
      - type: attributes
        key: deregistration_delay.timeout_seconds
        op: ne
        value: 0
    actions:
      - type: modify-attributes
        attributes:
          deregistration_delay.timeout_seconds: 0
