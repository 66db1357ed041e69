# For teams that keep their own scheduler. Use it in place of the Deployment.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: daybreak-settlement
spec:
  # Where daylight saving skips 02:00, so does Kubernetes. The next night's run then reconciles both days.
  schedule: 0 2 * * *
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 7
  jobTemplate:
    spec:
      backoffLimit: 3
      activeDeadlineSeconds: 21600
      podFailurePolicy:
        rules:
          - action: Ignore
            onPodConditions: [{ type: DisruptionTarget, status: 'True' }]
          # Only a failure, a signal or a lack of memory can be mended by running again, which resumes the run.
          - action: FailJob
            onExitCodes: { containerName: daybreak, operator: NotIn, values: [1, 130, 134, 137, 143] }
      template:
        spec:
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile: { type: RuntimeDefault }
          automountServiceAccountToken: false
          # A worker gives its chunks 20 seconds to finish.
          terminationGracePeriodSeconds: 35
          containers:
            - name: daybreak
              image: registry.example.com/shop-jobs:1.0.0
              args: [run, settlement]
              envFrom:
                # DATABASE_URL, TEMPORAL_ADDRESS and, for a hosted Temporal, TEMPORAL_NAMESPACE and TEMPORAL_API_KEY.
                - secretRef: { name: daybreak }
              env:
                # 75% of the memory limit.
                - { name: NODE_OPTIONS, value: --max-old-space-size=768 }
              resources:
                requests: { cpu: 500m, memory: 1Gi }
                limits: { memory: 1Gi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: inbox, mountPath: /app/inbox, readOnly: true }
          volumes:
            - name: inbox
              persistentVolumeClaim: { claimName: daybreak-inbox }
