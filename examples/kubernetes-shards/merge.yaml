apiVersion: batch/v1
kind: Job
metadata:
  name: tfmend-${BATCH}-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: tfmend
          image: ${TFMEND_IMAGE}
          workingDir: /data/reports/${BATCH}
          command: [sh, -euc, "exec tfmend merge ./*.json"]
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
