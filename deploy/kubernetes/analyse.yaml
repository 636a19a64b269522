apiVersion: apps/v1
kind: Deployment
metadata:
  name: topicwire-analyse
spec:
  replicas: 2
  selector:
    matchLabels: {app: topicwire, role: analyse}
  template:
    metadata:
      labels: {app: topicwire, role: analyse}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: analyse
          image: topicwire:0.1.0
          args: [analyse, --listen, "0.0.0.0:8760"]
          envFrom:
            - secretRef: {name: topicwire}
          env:
            - {name: TOPICWIRE_CONFIG, value: /etc/topicwire/settings.toml}
          ports:
            - {name: http, containerPort: 8760}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
            - {name: settings, mountPath: /etc/topicwire, readOnly: true}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: scratch, emptyDir: {}}
        - name: settings
          configMap: {name: topicwire}
