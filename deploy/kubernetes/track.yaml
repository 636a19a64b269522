apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: topicwire-track
spec:
  replicas: 2
  serviceName: topicwire-track
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: topicwire, role: track}
  template:
    metadata:
      labels: {app: topicwire, role: track}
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
        - name: track
          image: topicwire:0.1.0
          args: [track, --listen, "0.0.0.0:8760", --advertise, "http://$(POD_IP):8760"]
          envFrom:
            - secretRef: {name: topicwire}
          env:
            - {name: TOPICWIRE_CONFIG, value: /etc/topicwire/settings.toml}
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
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
            requests: {cpu: "1", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
            - {name: settings, mountPath: /etc/topicwire, readOnly: true}
      volumes:
        - {name: scratch, emptyDir: {}}
        - name: settings
          configMap: {name: topicwire}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: topicwire-track
spec:
  clusterIP: None
  selector: {app: topicwire, role: track}
  ports:
    - {name: http, port: 8760, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: topicwire
spec:
  selector: {app: topicwire, role: track}
  ports:
    - {name: http, port: 8760, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: topicwire-track
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: topicwire, role: track}
