# Dependants come first, so that each has to wait for its target.
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: SecurityGroupRule
metadata: {name: https}
spec:
  forProvider:
    region: us-east-1
    type: ingress
    protocol: tcp
    fromPort: 443
    toPort: 443
    cidrBlocks: [10.0.0.0/16]
    securityGroupIdSelector:
      matchLabels: {role: web}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: SecurityGroup
metadata: {name: web, labels: {role: web}}
spec:
  forProvider:
    region: us-east-1
    name: web
    description: Web servers
    vpcIdRef: {name: main}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: Subnet
metadata: {name: private}
spec:
  forProvider:
    region: us-east-1
    cidrBlock: 10.0.1.0/24
    availabilityZone: us-east-1a
    vpcIdRef: {name: main}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: VPC
metadata: {name: main}
spec:
  forProvider:
    region: us-east-1
    cidrBlock: 10.0.0.0/16
    tags: {team: web}
---
apiVersion: s3.aws.m.crossplane.io/v1beta1
kind: BucketVersioning
metadata: {name: assets}
spec:
  forProvider:
    region: us-east-1
    bucketRef: {name: assets}
    versioningConfiguration: {status: Enabled}
---
apiVersion: s3.aws.m.crossplane.io/v1beta1
kind: BucketServerSideEncryptionConfiguration
metadata: {name: assets}
spec:
  forProvider:
    region: us-east-1
    bucketRef: {name: assets}
    rule:
    - applyServerSideEncryptionByDefault: {sseAlgorithm: AES256}
---
apiVersion: s3.aws.m.crossplane.io/v1beta1
kind: Bucket
metadata: {name: assets}
spec:
  forProvider: {region: us-east-1}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: RolePolicyAttachment
metadata: {name: web-reads}
spec:
  forProvider:
    roleRef: {name: web}
    policyArnRef: {name: reads}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: Policy
metadata: {name: reads}
spec:
  forProvider: {policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: Role
metadata: {name: web}
spec:
  forProvider: {assumeRolePolicy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"},"Action":"sts:AssumeRole"}]}'}
