# More kinds that moto serves. They refer to the objects of stack.yaml.
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: Subnet
metadata: {name: second}
spec:
  forProvider:
    cidrBlock: 10.0.2.0/24
    availabilityZone: us-east-1b
    vpcIdRef: {name: main}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: VPC
metadata: {name: peer}
spec:
  forProvider: {cidrBlock: 10.1.0.0/16}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: SecurityGroup
metadata: {name: db, labels: {role: db}}
spec:
  forProvider:
    name: db
    vpcIdRef: {name: main}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: InternetGateway
metadata: {name: main}
spec:
  forProvider:
    vpcIdRef: {name: main}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: EgressOnlyInternetGateway
metadata: {name: main}
spec:
  forProvider:
    vpcIdRef: {name: main}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: RouteTable
metadata: {name: main}
spec:
  forProvider:
    vpcIdRef: {name: main}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: Route
metadata: {name: default}
spec:
  forProvider:
    routeTableIdRef: {name: main}
    destinationCidrBlock: 0.0.0.0/0
    gatewayIdRef: {name: main}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: RouteTableAssociation
metadata: {name: private}
spec:
  forProvider:
    routeTableIdRef: {name: main}
    subnetIdRef: {name: private}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: NetworkACL
metadata: {name: main}
spec:
  forProvider:
    vpcIdRef: {name: main}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: NetworkACLRule
metadata: {name: https}
spec:
  forProvider:
    networkAclIdRef: {name: main}
    ruleNumber: 100
    protocol: tcp
    ruleAction: allow
    cidrBlock: 10.0.0.0/16
    fromPort: 443
    toPort: 443
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: SecurityGroupIngressRule
metadata: {name: db}
spec:
  forProvider:
    securityGroupIdRef: {name: db}
    ipProtocol: tcp
    fromPort: 5432
    toPort: 5432
    cidrIpv4: 10.0.0.0/16
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: SecurityGroupEgressRule
metadata: {name: db}
spec:
  forProvider:
    securityGroupIdRef: {name: db}
    ipProtocol: tcp
    fromPort: 443
    toPort: 443
    cidrIpv4: 10.0.0.0/16
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: EIP
metadata: {name: spare}
spec:
  forProvider: {domain: vpc}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: EBSVolume
metadata: {name: data}
spec:
  forProvider: {availabilityZone: us-east-1a, size: 1}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: EBSSnapshot
metadata: {name: data}
spec:
  forProvider:
    description: Nightly
    volumeIdRef: {name: data}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: LaunchTemplate
metadata: {name: web}
spec:
  forProvider: {name: web, instanceType: t3.micro, imageId: ami-12c6146b}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: NetworkInterface
metadata: {name: spare}
spec:
  forProvider:
    subnetIdRef: {name: second}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: VPCDHCPOptions
metadata: {name: main}
spec:
  forProvider: {domainName: example.com}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: VPCPeeringConnection
metadata: {name: peer}
spec:
  forProvider:
    vpcIdRef: {name: main}
    peerVpcIdRef: {name: peer}
    autoAccept: true
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: VPCIPv4CidrBlockAssociation
metadata: {name: peer}
spec:
  forProvider:
    vpcIdRef: {name: peer}
    cidrBlock: 10.2.0.0/16
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: CustomerGateway
metadata: {name: office}
spec:
  forProvider: {bgpAsn: '65000', ipAddress: 192.0.2.1, type: ipsec.1}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: VPNGateway
metadata: {name: main}
spec:
  forProvider:
    tags: {team: web}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: ManagedPrefixList
metadata: {name: office}
spec:
  forProvider: {name: office, addressFamily: IPv4, maxEntries: 5}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: TransitGateway
metadata: {name: hub}
spec:
  forProvider: {description: Hub}
---
apiVersion: ec2.aws.m.crossplane.io/v1beta1
kind: TransitGatewayRouteTable
metadata: {name: hub}
spec:
  forProvider:
    transitGatewayIdRef: {name: hub}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: User
metadata: {name: alice}
spec:
  forProvider: {}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: Group
metadata: {name: admins}
spec:
  forProvider: {}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: AccessKey
metadata: {name: alice}
spec:
  forProvider:
    userRef: {name: alice}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: UserPolicyAttachment
metadata: {name: alice}
spec:
  forProvider:
    userRef: {name: alice}
    policyArnRef: {name: reads}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: GroupPolicyAttachment
metadata: {name: admins}
spec:
  forProvider:
    groupRef: {name: admins}
    policyArnRef: {name: reads}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: UserGroupMembership
metadata: {name: alice}
spec:
  forProvider:
    userRef: {name: alice}
    groupRefs:
    - {name: admins}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: RolePolicy
metadata: {name: inline}
spec:
  forProvider:
    roleRef: {name: web}
    policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: UserPolicy
metadata: {name: inline}
spec:
  forProvider:
    name: inline
    userRef: {name: alice}
    policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: GroupPolicy
metadata: {name: inline}
spec:
  forProvider:
    name: inline
    groupRef: {name: admins}
    policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: InstanceProfile
metadata: {name: web}
spec:
  forProvider:
    roleRef: {name: web}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: AccountAlias
metadata: {name: ramjet}
spec:
  forProvider: {}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: AccountPasswordPolicy
metadata: {name: strict}
spec:
  forProvider: {minimumPasswordLength: 16}
---
apiVersion: iam.aws.m.crossplane.io/v1beta1
kind: OpenIDConnectProvider
metadata: {name: login}
spec:
  forProvider:
    url: https://login.example.com
    clientIdList: [ramjet]
    thumbprintList: [cf23df2207d99a74fbe169e3eba035e633b65d94]
---
apiVersion: s3.aws.m.crossplane.io/v1beta1
kind: Bucket
metadata: {name: site}
spec:
  forProvider: {}
---
apiVersion: s3.aws.m.crossplane.io/v1beta1
kind: BucketPolicy
metadata: {name: site}
spec:
  forProvider:
    bucketRef: {name: site}
    policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":"*"},"Action":"*","Resource":"*"}]}'
---
apiVersion: s3.aws.m.crossplane.io/v1beta1
kind: BucketPublicAccessBlock
metadata: {name: assets}
spec:
  forProvider:
    bucketRef: {name: assets}
    blockPublicAcls: true
---
apiVersion: s3.aws.m.crossplane.io/v1beta1
kind: BucketCorsConfiguration
metadata: {name: site}
spec:
  forProvider:
    bucketRef: {name: site}
    corsRule:
    - allowedMethods: [GET]
      allowedOrigins: ['https://example.com']
---
apiVersion: s3.aws.m.crossplane.io/v1beta1
kind: BucketWebsiteConfiguration
metadata: {name: site}
spec:
  forProvider:
    bucketRef: {name: site}
    indexDocument: {suffix: index.html}
---
apiVersion: s3.aws.m.crossplane.io/v1beta1
kind: BucketOwnershipControls
metadata: {name: site}
spec:
  forProvider:
    bucketRef: {name: site}
    rule: {objectOwnership: BucketOwnerPreferred}
---
apiVersion: s3.aws.m.crossplane.io/v1beta1
kind: BucketAccelerateConfiguration
metadata: {name: site}
spec:
  forProvider:
    bucketRef: {name: site}
    status: Enabled
---
apiVersion: s3.aws.m.crossplane.io/v1beta1
kind: BucketLifecycleConfiguration
metadata: {name: site}
spec:
  forProvider:
    bucketRef: {name: site}
    rule:
    - id: old
      status: Enabled
      filter:
      - {prefix: old/}
      expiration:
      - {days: 30}
---
apiVersion: s3.aws.m.crossplane.io/v1beta1
kind: Object
metadata: {name: index}
spec:
  forProvider:
    bucketRef: {name: site}
    key: index.html
    content: Hello
---
apiVersion: kms.aws.m.crossplane.io/v1beta1
kind: Key
metadata: {name: main}
spec:
  forProvider: {description: Main, deletionWindowInDays: 7}
---
apiVersion: kms.aws.m.crossplane.io/v1beta1
kind: Alias
metadata: {name: main}
spec:
  forProvider:
    targetKeyIdRef: {name: main}
---
apiVersion: sns.aws.m.crossplane.io/v1beta1
kind: Topic
metadata: {name: alerts}
spec:
  forProvider: {}
---
apiVersion: sns.aws.m.crossplane.io/v1beta1
kind: TopicPolicy
metadata: {name: alerts}
spec:
  forProvider:
    arnRef: {name: alerts}
    policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":"*"},"Action":"*","Resource":"*"}]}'
---
apiVersion: sns.aws.m.crossplane.io/v1beta1
kind: TopicSubscription
metadata: {name: alerts}
spec:
  forProvider:
    topicArnRef: {name: alerts}
    protocol: sqs
    endpointRef: {name: jobs}
---
apiVersion: sqs.aws.m.crossplane.io/v1beta1
kind: Queue
metadata: {name: jobs}
spec:
  forProvider: {name: jobs}
---
apiVersion: dynamodb.aws.m.crossplane.io/v1beta1
kind: Table
metadata: {name: items}
spec:
  forProvider:
    billingMode: PAY_PER_REQUEST
    hashKey: id
    attribute:
    - {name: id, type: S}
---
apiVersion: dynamodb.aws.m.crossplane.io/v1beta1
kind: TableItem
metadata: {name: first}
spec:
  forProvider:
    tableNameRef: {name: items}
    hashKey: id
    item: '{"id":{"S":"first"}}'
---
apiVersion: secretsmanager.aws.m.crossplane.io/v1beta1
kind: Secret
metadata: {name: token}
spec:
  forProvider: {name: token, recoveryWindowInDays: 0}
---
apiVersion: secretsmanager.aws.m.crossplane.io/v1beta1
kind: SecretVersion
metadata: {name: token}
spec:
  forProvider:
    secretIdRef: {name: token}
    secretStringSecretRef: {name: aws, key: secretKey}
---
apiVersion: ssm.aws.m.crossplane.io/v1beta1
kind: Parameter
metadata: {name: colour}
spec:
  forProvider: {type: String, insecureValue: blue}
---
apiVersion: ssm.aws.m.crossplane.io/v1beta1
kind: MaintenanceWindow
metadata: {name: nightly}
spec:
  forProvider: {name: nightly, schedule: rate(1 day), duration: 3, cutoff: 1}
---
apiVersion: cloudwatchlogs.aws.m.crossplane.io/v1beta1
kind: Group
metadata: {name: app}
spec:
  forProvider: {retentionInDays: 7}
---
apiVersion: cloudwatchlogs.aws.m.crossplane.io/v1beta1
kind: Stream
metadata: {name: app}
spec:
  forProvider:
    name: app
    logGroupNameRef: {name: app}
---
apiVersion: cloudwatchlogs.aws.m.crossplane.io/v1beta1
kind: ResourcePolicy
metadata: {name: open}
spec:
  forProvider: {policyDocument: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":"*"},"Action":"*","Resource":"*"}]}'}
---
apiVersion: cloudwatchevents.aws.m.crossplane.io/v1beta1
kind: Bus
metadata: {name: orders}
spec:
  forProvider: {}
---
apiVersion: cloudwatchevents.aws.m.crossplane.io/v1beta1
kind: Rule
metadata: {name: hourly}
spec:
  forProvider: {scheduleExpression: rate(1 hour)}
---
apiVersion: cloudwatchevents.aws.m.crossplane.io/v1beta1
kind: Target
metadata: {name: hourly}
spec:
  forProvider:
    ruleRef: {name: hourly}
    targetId: alerts
  valuesFrom:
  - toField: arn
    resourceFieldRef: {apiVersion: sns.aws.m.crossplane.io/v1beta1, kind: Topic, name: alerts, fieldPath: status.atProvider.arn}
---
apiVersion: ecr.aws.m.crossplane.io/v1beta1
kind: Repository
metadata: {name: app}
spec:
  forProvider: {}
---
apiVersion: ecr.aws.m.crossplane.io/v1beta1
kind: RepositoryPolicy
metadata: {name: app}
spec:
  forProvider:
    repositoryRef: {name: app}
    policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":"*"},"Action":"*","Resource":"*"}]}'
---
apiVersion: ecr.aws.m.crossplane.io/v1beta1
kind: LifecyclePolicy
metadata: {name: app}
spec:
  forProvider:
    repositoryRef: {name: app}
    policy: '{"rules":[{"rulePriority":1,"selection":{"tagStatus":"any","countType":"imageCountMoreThan","countNumber":9},"action":{"type":"expire"}}]}'
---
apiVersion: ecs.aws.m.crossplane.io/v1beta1
kind: Cluster
metadata: {name: main}
spec:
  forProvider: {}
---
apiVersion: ecs.aws.m.crossplane.io/v1beta1
kind: TaskDefinition
metadata: {name: app}
spec:
  forProvider: {family: app, containerDefinitions: '[{"name":"app","image":"app","memory":64,"essential":true}]'}
---
apiVersion: route53.aws.m.crossplane.io/v1beta1
kind: Zone
metadata: {name: main}
spec:
  forProvider: {name: example.com}
---
apiVersion: route53.aws.m.crossplane.io/v1beta1
kind: Record
metadata: {name: www}
spec:
  forProvider:
    zoneIdRef: {name: main}
    name: www.example.com
    type: A
    ttl: 60
    records: [192.0.2.1]
---
apiVersion: route53.aws.m.crossplane.io/v1beta1
kind: HealthCheck
metadata: {name: www}
spec:
  forProvider: {type: HTTP, fqdn: www.example.com, port: 80, resourcePath: /, requestInterval: 30, failureThreshold: 3}
---
apiVersion: route53.aws.m.crossplane.io/v1beta1
kind: DelegationSet
metadata: {name: main}
spec:
  forProvider: {referenceName: main}
---
apiVersion: acm.aws.m.crossplane.io/v1beta1
kind: Certificate
metadata: {name: www}
spec:
  forProvider: {domainName: www.example.com, validationMethod: DNS}
---
apiVersion: apigateway.aws.m.crossplane.io/v1beta1
kind: RestAPI
metadata: {name: shop}
spec:
  forProvider: {name: shop}
---
apiVersion: apigateway.aws.m.crossplane.io/v1beta1
kind: Resource
metadata: {name: cart}
spec:
  forProvider:
    restApiIdRef: {name: shop}
    parentIdRef: {name: shop}
    pathPart: cart
---
apiVersion: apigateway.aws.m.crossplane.io/v1beta1
kind: Method
metadata: {name: cart}
spec:
  forProvider:
    restApiIdRef: {name: shop}
    resourceIdRef: {name: cart}
    httpMethod: GET
    authorization: NONE
---
apiVersion: apigateway.aws.m.crossplane.io/v1beta1
kind: APIKey
metadata: {name: shop}
spec:
  forProvider: {name: shop}
---
apiVersion: apigateway.aws.m.crossplane.io/v1beta1
kind: UsagePlan
metadata: {name: shop}
spec:
  forProvider: {name: shop}
---
apiVersion: apigateway.aws.m.crossplane.io/v1beta1
kind: RequestValidator
metadata: {name: shop}
spec:
  forProvider:
    restApiIdRef: {name: shop}
    name: shop
---
apiVersion: apigatewayv2.aws.m.crossplane.io/v1beta1
kind: API
metadata: {name: chat}
spec:
  forProvider: {name: chat, protocolType: HTTP}
---
apiVersion: apigatewayv2.aws.m.crossplane.io/v1beta1
kind: Route
metadata: {name: chat}
spec:
  forProvider:
    apiIdRef: {name: chat}
    routeKey: GET /chat
    targetRef: {name: chat}
---
apiVersion: apigatewayv2.aws.m.crossplane.io/v1beta1
kind: Integration
metadata: {name: chat}
spec:
  forProvider:
    apiIdRef: {name: chat}
    integrationType: HTTP_PROXY
    integrationMethod: GET
    integrationUri: https://example.com
---
apiVersion: kinesis.aws.m.crossplane.io/v1beta1
kind: Stream
metadata: {name: clicks}
spec:
  forProvider: {shardCount: 1}
---
apiVersion: elbv2.aws.m.crossplane.io/v1beta1
kind: LBTargetGroup
metadata: {name: web}
spec:
  forProvider:
    name: web
    port: 80
    protocol: HTTP
    vpcIdRef: {name: main}
---
apiVersion: rds.aws.m.crossplane.io/v1beta1
kind: SubnetGroup
metadata: {name: main}
spec:
  forProvider:
    subnetIdRefs:
    - {name: private}
    - {name: second}
---
apiVersion: rds.aws.m.crossplane.io/v1beta1
kind: ParameterGroup
metadata: {name: main}
spec:
  forProvider: {family: postgres16}
---
apiVersion: rds.aws.m.crossplane.io/v1beta1
kind: ClusterParameterGroup
metadata: {name: main}
spec:
  forProvider: {family: aurora-postgresql16}
---
apiVersion: rds.aws.m.crossplane.io/v1beta1
kind: OptionGroup
metadata: {name: main}
spec:
  forProvider: {engineName: mysql, majorEngineVersion: '8.0'}
---
apiVersion: autoscaling.aws.m.crossplane.io/v1beta1
kind: LaunchConfiguration
metadata: {name: web}
spec:
  forProvider: {imageId: ami-12c6146b, instanceType: t3.micro}
---
apiVersion: cognitoidp.aws.m.crossplane.io/v1beta1
kind: UserPool
metadata: {name: users}
spec:
  forProvider: {name: users}
---
apiVersion: cognitoidp.aws.m.crossplane.io/v1beta1
kind: UserGroup
metadata: {name: staff}
spec:
  forProvider:
    name: staff
    userPoolIdRef: {name: users}
---
apiVersion: cognitoidentity.aws.m.crossplane.io/v1beta1
kind: Pool
metadata: {name: guests}
spec:
  forProvider: {identityPoolName: guests}
---
apiVersion: sfn.aws.m.crossplane.io/v1beta1
kind: Activity
metadata: {name: review}
spec:
  forProvider: {}
---
apiVersion: glue.aws.m.crossplane.io/v1beta1
kind: CatalogDatabase
metadata: {name: lake}
spec:
  forProvider: {}
---
apiVersion: glue.aws.m.crossplane.io/v1beta1
kind: CatalogTable
metadata: {name: clicks}
spec:
  forProvider:
    databaseNameRef: {name: lake}
---
apiVersion: glue.aws.m.crossplane.io/v1beta1
kind: Registry
metadata: {name: schemas}
spec:
  forProvider: {}
---
apiVersion: efs.aws.m.crossplane.io/v1beta1
kind: FileSystem
metadata: {name: shared}
spec:
  forProvider: {creationToken: shared}
---
apiVersion: efs.aws.m.crossplane.io/v1beta1
kind: AccessPoint
metadata: {name: shared}
spec:
  forProvider:
    fileSystemIdRef: {name: shared}
---
apiVersion: ses.aws.m.crossplane.io/v1beta1
kind: EmailIdentity
metadata: {name: sender}
spec:
  forProvider: {email: sender@example.com}
---
apiVersion: ses.aws.m.crossplane.io/v1beta1
kind: Template
metadata: {name: welcome}
spec:
  forProvider: {subject: Welcome, text: Hello, html: Hello}
---
apiVersion: ses.aws.m.crossplane.io/v1beta1
kind: ReceiptRuleSet
metadata: {name: main}
spec:
  forProvider: {ruleSetName: main}
---
apiVersion: backup.aws.m.crossplane.io/v1beta1
kind: Vault
metadata: {name: main}
spec:
  forProvider: {}
---
apiVersion: scheduler.aws.m.crossplane.io/v1beta1
kind: ScheduleGroup
metadata: {name: nightly}
spec:
  forProvider: {name: nightly}
---
apiVersion: servicediscovery.aws.m.crossplane.io/v1beta1
kind: HTTPNamespace
metadata: {name: apps}
spec:
  forProvider: {name: apps}
---
apiVersion: iot.aws.m.crossplane.io/v1beta1
kind: Thing
metadata: {name: sensor}
spec:
  forProvider: {}
---
apiVersion: wafv2.aws.m.crossplane.io/v1beta1
kind: IPSet
metadata: {name: office}
spec:
  forProvider:
    name: office
    scope: REGIONAL
    ipAddressVersion: IPV4
    addresses: [192.0.2.0/24]
---
apiVersion: appconfig.aws.m.crossplane.io/v1beta1
kind: Application
metadata: {name: shop}
spec:
  forProvider: {name: shop}
---
apiVersion: guardduty.aws.m.crossplane.io/v1beta1
kind: Detector
metadata: {name: main}
spec:
  forProvider: {enable: true}
