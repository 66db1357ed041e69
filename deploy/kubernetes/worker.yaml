apiVersion: apps/v1
kind: Deployment
metadata:
  name: daybreak-worker
spec:
  replicas: 2
  selector:
    matchLabels: { app: daybreak-worker }
  template:
    metadata:
      labels: { app: daybreak-worker }
      annotations: { prometheus.io/scrape: 'true', prometheus.io/port: '9464' }
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      automountServiceAccountToken: false
      # A worker gives its chunks 20 seconds to finish.
      terminationGracePeriodSeconds: 35
      containers:
        - name: daybreak
          image: registry.example.com/shop-jobs:1.0.0
          args: [worker, --port, '9464', --host, 0.0.0.0]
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
          ports:
            - { name: http, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          volumeMounts:
            - { name: inbox, mountPath: /app/inbox, readOnly: true }
      volumes:
        - name: inbox
          persistentVolumeClaim: { claimName: daybreak-inbox }
