prepare:
  - s3 PUT /OWNER-cors
volatile: [ResponseMetadata, requestId, vpcId, associationId, groupId, securityGroupArn, RoleId, UserId, PolicyId, CreateDate, UpdateDate,
  LastModifiedDate, creationTime, createdAt, ARN, CreatedDate, LastChangedDate, VersionId]
# Each step takes one apply. In moto, changing a role's session duration or a user's path undoes other changes, and would take two.
sequences:
  - resource: aws_vpc
    reads: ["ec2 DescribeVpcs Filter.1.Name=tag:Name&Filter.1.Value.1=OWNER"]
    base: {cidr_block: 10.1.0.0/16, tags: {Name: OWNER}}
    set: {tags: {team: a, tier: web}}
    change: {tags: {team: b, cost_centre: "7"}}
    empty: {tags: {team: ""}}

  - resource: aws_security_group
    reads: ["ec2 DescribeSecurityGroups Filter.1.Name=group-name&Filter.1.Value.1=OWNER-group"]
    base: {name: OWNER-group}
    set:
      tags: {team: a}
      ingress:
        - &https {protocol: tcp, from_port: 443, to_port: 443, cidr_blocks: [10.0.0.0/8], description: web,
          ipv6_cidr_blocks: [], prefix_list_ids: [], security_groups: [], self: false}
    change:
      tags: {team: b}
      ingress:
        - *https
        - {protocol: udp, from_port: 53, to_port: 53, cidr_blocks: [10.2.0.0/16], description: "",
          ipv6_cidr_blocks: [], prefix_list_ids: [], security_groups: [], self: false}
    empty: {tags: {}, ingress: []}

  - resource: aws_iam_role
    reads: [iam GetRole RoleName=OWNER-role, iam ListRolePolicies RoleName=OWNER-role]
    base:
      name: OWNER-role
      assume_role_policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"ec2.amazonaws.com"}}]}'
    set:
      description: first
      tags: {team: a}
      inline_policy: [{name: read, policy: &read '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'}]
    change:
      description: second
      tags: {tier: web}
      inline_policy: [{name: write, policy: &write '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:PutObject","Resource":"*"}]}'}]
    empty: {description: "", tags: {}, inline_policy: [{}]}

  - resource: aws_iam_user
    reads: [iam GetUser UserName=OWNER-user]
    base: {name: OWNER-user}
    set: {tags: {team: a}}
    change: {tags: {team: b, tier: web}}
    empty: {tags: {}}

  - resource: aws_iam_policy
    reads:
      - iam GetPolicy PolicyArn=arn:aws:iam::123456789012:policy/OWNER-policy
      - iam ListPolicyVersions PolicyArn=arn:aws:iam::123456789012:policy/OWNER-policy
    base: {name: OWNER-policy, policy: *read}
    set: {tags: {team: a}}
    change: {policy: *write, tags: {team: b}}
    empty: {tags: {}}

  - resource: aws_ssm_parameter
    reads:
      - 'ssm AmazonSSM.GetParameter {"Name":"OWNER-parameter"}'
      - 'ssm AmazonSSM.DescribeParameters {"ParameterFilters":[{"Key":"Name","Values":["OWNER-parameter"]}]}'
    base: {name: OWNER-parameter, type: String, value: plain-value}
    set: {description: first, allowed_pattern: "^.+$", value: first-value}
    change: {description: second, allowed_pattern: "^[a-z-]+$", value: second-value}
    empty: {description: "", allowed_pattern: ""}

  - resource: aws_cloudwatch_log_group
    reads: ['logs Logs_20140328.DescribeLogGroups {"logGroupNamePrefix":"OWNER-logs"}']
    base: {name: OWNER-logs}
    set: {retention_in_days: 7}
    change: {retention_in_days: 30}
    empty: {retention_in_days: 0}

  - resource: aws_secretsmanager_secret
    reads: ['secretsmanager secretsmanager.DescribeSecret {"SecretId":"OWNER-secret"}']
    base: {name: OWNER-secret, recovery_window_in_days: 0}
    set: {description: first, tags: {team: a}}
    change: {description: second, tags: {tier: web}}
    empty: {description: "", tags: {}}

  - resource: aws_ecr_repository
    reads:
      - 'ecr AmazonEC2ContainerRegistry_V20150921.DescribeRepositories {"repositoryNames":["OWNER-images"]}'
      - 'ecr AmazonEC2ContainerRegistry_V20150921.ListTagsForResource {"resourceArn":"arn:aws:ecr:us-east-1:123456789012:repository/OWNER-images"}'
    base: {name: OWNER-images}
    set: {image_tag_mutability: IMMUTABLE, tags: {team: a}, image_scanning_configuration: {scan_on_push: true}}
    change: {image_tag_mutability: MUTABLE, tags: {tier: web}, image_scanning_configuration: {scan_on_push: true}}
    empty: {tags: {}, image_scanning_configuration: {scan_on_push: false}}

  - resource: aws_s3_bucket_cors_configuration
    reads: ["s3 GET /OWNER-cors?cors"]
    base: {bucket: OWNER-cors, cors_rule: [{allowed_methods: [GET], allowed_origins: ["*"]}]}
    set: {cors_rule: [{allowed_methods: [GET], allowed_origins: ["*"], allowed_headers: [a, b], max_age_seconds: 60}]}
    change:
      cors_rule:
        - {allowed_methods: [GET, PUT], allowed_origins: ["*"], allowed_headers: [c], max_age_seconds: 90}
        - {allowed_methods: [POST], allowed_origins: ["https://app.example"]}
    empty: {cors_rule: [{allowed_methods: [GET], allowed_origins: ["*"], allowed_headers: [], max_age_seconds: 0}]}
