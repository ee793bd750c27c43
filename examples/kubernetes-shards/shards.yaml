apiVersion: batch/v1
kind: Job
metadata:
  name: tfmend-${BATCH}
spec:
  completionMode: Indexed
  completions: 4 # The N of --shard, below.
  parallelism: 4
  # One shard's failure does not stop the others.
  backoffLimitPerIndex: 2
  # A new pod waits until the one that it replaces has ended.
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
      # These are tfmend's own verdicts. A retry would spend the error budget again.
      - action: FailIndex
        onExitCodes:
          containerName: tfmend
          operator: In
          values: [1, 2]
  template:
    spec:
      restartPolicy: Never
      # After SIGTERM, tfmend starts nothing new and releases its state locks.
      terminationGracePeriodSeconds: 300
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: tfmend
          image: ${TFMEND_IMAGE}
          workingDir: /infra
          command:
            - sh
            - -euc
            - |
              # Kubernetes counts from 0, and tfmend from 1.
              shard=$((JOB_COMPLETION_INDEX + 1))
              export TFMEND_HOME="/data/journals/$shard"
              mkdir -p "$REPORTS"
              exec tfmend apply --yes --shard "$shard/4" --json >"$REPORTS/$shard.json"
          env:
            - name: REPORTS
              value: /data/reports/${BATCH}
          envFrom:
            - secretRef:
                name: tfmend-credentials
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: tfmend
