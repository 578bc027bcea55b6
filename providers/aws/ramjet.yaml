# yaml-language-server: $schema=ramjet.schema.json
#
# Groups, kinds, external names, references and shapes follow the API of
# crossplane-contrib/provider-upjet-aws (the Crossplane Authors, Apache-2.0), so
# that its manifests apply. Only what differs from the defaults is listed.
provider:
  name: aws
  source: hashicorp/aws
  version: 6.46.0

group: aws.crossplane.io
go:
  module: github.com/ramjet-io/provider-aws

providerConfig:
  # The provider's schema marks none of its settings as sensitive.
  fields:
    access_key: {sensitive: true}
    secret_key: {sensitive: true}
    token: {sensitive: true}
    assume_role_with_web_identity.web_identity_token: {sensitive: true}
    assume_role_with_web_identity: {shape: object}
    default_tags: {shape: object}
    endpoints: {shape: object}
    ignore_tags: {shape: object}

resources:
  '*':
    version: v1beta1
    fields:
      tags_all: {statusOnly: true}

  # accessanalyzer
  aws_accessanalyzer_analyzer: {externalName: {field: analyzer_name}}
  aws_accessanalyzer_archive_rule:
    externalName: {field: rule_name, template: '{{ .parameters.analyzer_name }}/{{ .external_name }}'}

  # acmpca
  aws_acmpca_certificate:
    connectionKeys: {certificate: '{{ .certificate }}', certificate_chain: '{{ .certificate_chain }}'}
    fields: {certificate_signing_request: {sensitive: true}}
  aws_acmpca_certificate_authority:
    connectionKeys:
      certificate: '{{ .certificate }}'
      certificate_chain: '{{ .certificate_chain }}'
      certificate_signing_request: '{{ .certificate_signing_request }}'
  aws_acmpca_certificate_authority_certificate: {fields: {certificate: {sensitive: true}, certificate_chain: {sensitive: true}}}
  aws_acmpca_policy: {references: {resource_arn: aws_acmpca_certificate_authority.arn}}

  # amp
  aws_prometheus_alert_manager_definition: {group: amp, kind: AlertManagerDefinition}
  aws_prometheus_query_logging_configuration: {group: amp}
  aws_prometheus_resource_policy: {group: amp}
  aws_prometheus_rule_group_namespace:
    group: amp
    kind: RuleGroupNamespace
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:aps:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:rulegroupsnamespace/{{ .parameters.workspace_id }}/{{ .external_name }}'
  aws_prometheus_scraper: {group: amp, kind: Scraper}
  aws_prometheus_workspace: {group: amp, kind: Workspace}
  aws_prometheus_workspace_configuration: {group: amp}

  # amplify
  aws_amplify_backend_environment:
    externalName: {field: environment_name, template: '{{ .parameters.app_id }}/{{ .external_name }}'}
  aws_amplify_branch: {externalName: {field: branch_name, template: '{{ .parameters.app_id }}/{{ .external_name }}'}}

  # apigateway
  aws_api_gateway_authorizer:
    references: {authorizer_credentials: aws_iam_role.arn, authorizer_uri: aws_lambda_function.invoke_arn}
  aws_api_gateway_domain_name:
    references:
      certificate_arn: aws_acm_certificate_validation.certificate_arn
      regional_certificate_arn: aws_acm_certificate_validation.certificate_arn
  aws_api_gateway_integration:
    references:
      connection_id: aws_api_gateway_vpc_link
      http_method: aws_api_gateway_method.http_method
      integration_target: aws_lb.arn
      uri: aws_lambda_function.invoke_arn
  aws_api_gateway_integration_response:
    references:
      http_method: aws_api_gateway_method.http_method
      status_code: aws_api_gateway_method_response.status_code
  aws_api_gateway_method_response: {references: {http_method: aws_api_gateway_method.http_method}}
  aws_api_gateway_resource: {references: {parent_id: aws_api_gateway_rest_api.root_resource_id}}
  aws_api_gateway_rest_api: {fields: {policy: {statusOnly: true}}}
  aws_api_gateway_usage_plan: {references: {api_stages.stage: aws_api_gateway_stage.stage_name}}
  aws_api_gateway_usage_plan_key: {references: {key_id: aws_api_gateway_api_key}}
  aws_api_gateway_vpc_link: {references: {target_arns: {to: aws_lb.arn, ref: targetArnRefs, selector: targetArnSelector}}}

  # apigatewayv2
  aws_apigatewayv2_api_mapping: {references: {stage: aws_apigatewayv2_stage.id}}
  aws_apigatewayv2_authorizer: {references: {authorizer_uri: aws_lambda_function.invoke_arn}}
  aws_apigatewayv2_deployment: {fields: {triggers: {statusOnly: true}}}
  aws_apigatewayv2_domain_name: {externalName: {field: domain_name}}
  aws_apigatewayv2_integration:
    references:
      connection_id: aws_apigatewayv2_vpc_link
      credentials_arn: aws_iam_role.arn
      integration_uri: aws_lambda_function.invoke_arn
  aws_apigatewayv2_route: {references: {target: {to: aws_apigatewayv2_integration, prefix: 'integrations/'}}}
  aws_apigatewayv2_stage: {externalName: {field: name}}
  aws_apigatewayv2_vpc_link:
    references:
      security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}

  # appautoscaling
  aws_appautoscaling_policy:
    externalName:
      field: name
      template: '{{ .parameters.service_namespace }}/{{ .parameters.resource_id }}/{{ .parameters.scalable_dimension }}/{{ .external_name }}'
    references:
      resource_id: aws_appautoscaling_target.resource_id
      scalable_dimension: aws_appautoscaling_target.scalable_dimension
      service_namespace: aws_appautoscaling_target.service_namespace
  aws_appautoscaling_scheduled_action:
    references:
      resource_id: aws_appautoscaling_target.resource_id
      scalable_dimension: aws_appautoscaling_target.scalable_dimension
      service_namespace: aws_appautoscaling_target.service_namespace

  # appconfig
  aws_appconfig_deployment:
    references:
      configuration_version: aws_appconfig_hosted_configuration_version.version_number
      kms_key_identifier: aws_kms_key.arn
  aws_appconfig_environment: {references: {monitor.alarm_arn: aws_cloudwatch_metric_alarm.arn}}
  aws_appconfig_extension: {references: {action_point.action.uri: aws_sns_topic.arn}}
  aws_appconfig_extension_association: {references: {resource_arn: aws_appconfig_application.arn}}

  # appflow
  aws_appflow_flow:
    externalName: {field: name}
    references:
      destination_flow_config.destination_connector_properties.s3.bucket_name: aws_s3_bucket_policy.bucket
      source_flow_config.source_connector_properties.s3.bucket_name: aws_s3_bucket_policy.bucket

  # appintegrations
  aws_appintegrations_event_integration: {externalName: {field: name}}

  # applicationinsights
  aws_applicationinsights_application: {externalName: {field: resource_group_name}}

  # appmesh
  aws_appmesh_mesh: {externalName: {field: name}}
  aws_appmesh_route: {references: {mesh_name: aws_appmesh_mesh.id}}
  aws_appmesh_virtual_node: {references: {mesh_name: aws_appmesh_mesh.id}}
  aws_appmesh_virtual_router: {references: {mesh_name: aws_appmesh_mesh.id}}
  aws_appmesh_virtual_service: {references: {mesh_name: aws_appmesh_mesh.id}}

  # apprunner
  aws_apprunner_connection: {externalName: {field: connection_name}}
  aws_apprunner_vpc_connector:
    references:
      security_groups: {ref: securityGroupRefs, selector: securityGroupSelector}
      subnets: {ref: subnetRefs, selector: subnetSelector}

  # appstream
  aws_appstream_fleet: {plural: fleet, references: {vpc_config.subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}}}
  aws_appstream_image_builder:
    externalName: {field: name}
    fields: {image_name: {statusOnly: true}}
    references: {vpc_config.subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}}
  aws_appstream_user: {externalName: {field: user_name, template: '{{ .external_name }}/{{ .parameters.authentication_type }}'}}
  aws_appstream_user_stack_association: {references: {authentication_type: aws_appstream_user.authentication_type}}

  # appsync
  aws_appsync_api_cache: {references: {api_id: aws_appsync_graphql_api}}
  aws_appsync_api_key: {references: {api_id: aws_appsync_graphql_api}}
  aws_appsync_datasource:
    externalName: {field: name, template: '{{ .parameters.api_id }}-{{ .external_name }}'}
    references: {api_id: aws_appsync_graphql_api}
  aws_appsync_function: {references: {api_id: aws_appsync_graphql_api}}
  aws_appsync_resolver:
    references: {api_id: aws_appsync_graphql_api, pipeline_config.functions: aws_appsync_function.function_id}

  # athena
  aws_athena_data_catalog: {externalName: {field: name}}
  aws_athena_database: {externalName: {field: name}, references: {bucket: aws_s3_bucket.id}}
  aws_athena_named_query: {references: {workgroup: aws_athena_workgroup.id}}
  aws_athena_workgroup: {externalName: {field: name}}

  # autoscaling
  aws_autoscaling_group:
    kind: AutoscalingGroup
    externalName: {field: name}
    fields:
      load_balancers: {statusOnly: true}
      name_prefix: {statusOnly: true}
      target_group_arns: {statusOnly: true}
    references:
      launch_configuration: aws_launch_configuration
      placement_group: aws_placement_group.id
      service_linked_role_arn: aws_iam_role.arn
      vpc_zone_identifier: aws_subnet
  aws_autoscaling_lifecycle_hook:
    externalName: {field: name, template: '{{ .parameters.autoscaling_group_name }}/{{ .external_name }}'}
  aws_autoscaling_policy: {externalName: {field: name, template: '{{ .parameters.autoscaling_group_name }}/{{ .external_name }}'}}
  aws_autoscaling_schedule:
    externalName:
      field: scheduled_action_name
      template: '{{ .parameters.autoscaling_group_name }}/{{ .external_name }}'
  aws_launch_configuration:
    group: autoscaling
    kind: LaunchConfiguration
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}

  # backup
  aws_backup_selection: {references: {not_resources: aws_db_instance.arn, resources: aws_db_instance.arn}}
  aws_backup_vault: {externalName: {field: name}}

  # batch
  aws_batch_compute_environment:
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}
    references: {compute_resources.instance_role: aws_iam_instance_profile.arn}
  aws_batch_job_queue:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:batch:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:job-queue/{{ .external_name }}'
    references: {compute_environment_order.compute_environment: aws_batch_compute_environment.arn}
  aws_batch_scheduling_policy:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:batch:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:scheduling-policy/{{ .external_name }}'

  # bedrock
  aws_bedrock_guardrail:
    fields:
      content_policy_config: {shape: object}
      content_policy_config.tier_config: {shape: object}
      contextual_grounding_policy_config: {shape: object}
      cross_region_config: {shape: object}
      sensitive_information_policy_config: {shape: object}
      topic_policy_config: {shape: object}
      topic_policy_config.tier_config: {shape: object}
      word_policy_config: {shape: object}

  # bedrockagentcore
  aws_bedrockagentcore_agent_runtime:
    externalName: {field: agent_runtime_id, keepInSpec: true}
    fields:
      agent_runtime_artifact: {shape: object}
      agent_runtime_artifact.code_configuration: {shape: object}
      agent_runtime_artifact.code_configuration.code: {shape: object}
      agent_runtime_artifact.code_configuration.code.s3: {shape: object}
      agent_runtime_artifact.container_configuration: {shape: object}
      authorizer_configuration: {shape: object}
      authorizer_configuration.custom_jwt_authorizer: {shape: object}
      authorizer_configuration.custom_jwt_authorizer.custom_claim.authorizing_claim_match_value: {shape: object}
      authorizer_configuration.custom_jwt_authorizer.custom_claim.authorizing_claim_match_value.claim_match_value: {shape: object}
      filesystem_configuration.efs_access_point: {shape: object}
      filesystem_configuration.s3_files_access_point: {shape: object}
      filesystem_configuration.session_storage: {shape: object}
      lifecycle_configuration: {shape: object}
      network_configuration: {shape: object}
      network_configuration.network_mode_config: {shape: object}
      protocol_configuration: {shape: object}
      request_header_configuration: {shape: object}
    references: {filesystem_configuration.s3_files_access_point.access_point_arn: aws_s3_access_point.arn}
  aws_bedrockagentcore_api_key_credential_provider: {externalName: {field: name}}
  aws_bedrockagentcore_browser:
    externalName: {field: browser_id, keepInSpec: true}
    fields:
      network_configuration: {shape: object}
      network_configuration.vpc_config: {shape: object}
      recording: {shape: object}
      recording.s3_location: {shape: object}
  aws_bedrockagentcore_code_interpreter:
    externalName: {field: code_interpreter_id, keepInSpec: true}
    fields: {network_configuration: {shape: object}, network_configuration.vpc_config: {shape: object}}
  aws_bedrockagentcore_gateway:
    externalName: {field: gateway_id, keepInSpec: true}
    fields:
      authorizer_configuration: {shape: object}
      authorizer_configuration.custom_jwt_authorizer: {shape: object}
      authorizer_configuration.custom_jwt_authorizer.custom_claim.authorizing_claim_match_value: {shape: object}
      authorizer_configuration.custom_jwt_authorizer.custom_claim.authorizing_claim_match_value.claim_match_value: {shape: object}
      interceptor_configuration.input_configuration: {shape: object}
      interceptor_configuration.interceptor: {shape: object}
      interceptor_configuration.interceptor.lambda: {shape: object}
      protocol_configuration: {shape: object}
      protocol_configuration.mcp: {shape: object}
  aws_bedrockagentcore_gateway_target:
    externalName: {field: target_id, keepInSpec: true}
    fields:
      credential_provider_configuration: {shape: object}
      credential_provider_configuration.api_key: {shape: object}
      credential_provider_configuration.gateway_iam_role: {shape: object}
      credential_provider_configuration.oauth: {shape: object}
      metadata_configuration: {shape: object}
      target_configuration: {shape: object}
      target_configuration.mcp: {shape: object}
      target_configuration.mcp.api_gateway: {shape: object}
      target_configuration.mcp.api_gateway.api_gateway_tool_configuration: {shape: object}
      target_configuration.mcp.lambda: {shape: object}
      target_configuration.mcp.lambda.tool_schema: {shape: object}
      target_configuration.mcp.lambda.tool_schema.inline_payload.input_schema: {shape: object}
      target_configuration.mcp.lambda.tool_schema.inline_payload.input_schema.items: {shape: object}
      target_configuration.mcp.lambda.tool_schema.inline_payload.input_schema.items.items: {shape: object}
      target_configuration.mcp.lambda.tool_schema.inline_payload.input_schema.property.items: {shape: object}
      target_configuration.mcp.lambda.tool_schema.inline_payload.input_schema.property.items.items: {shape: object}
      target_configuration.mcp.lambda.tool_schema.inline_payload.output_schema: {shape: object}
      target_configuration.mcp.lambda.tool_schema.inline_payload.output_schema.items: {shape: object}
      target_configuration.mcp.lambda.tool_schema.inline_payload.output_schema.items.items: {shape: object}
      target_configuration.mcp.lambda.tool_schema.inline_payload.output_schema.property.items: {shape: object}
      target_configuration.mcp.lambda.tool_schema.inline_payload.output_schema.property.items.items: {shape: object}
      target_configuration.mcp.lambda.tool_schema.s3: {shape: object}
      target_configuration.mcp.mcp_server: {shape: object}
      target_configuration.mcp.open_api_schema: {shape: object}
      target_configuration.mcp.open_api_schema.inline_payload: {shape: object}
      target_configuration.mcp.open_api_schema.s3: {shape: object}
      target_configuration.mcp.smithy_model: {shape: object}
      target_configuration.mcp.smithy_model.inline_payload: {shape: object}
      target_configuration.mcp.smithy_model.s3: {shape: object}
    references: {gateway_identifier: aws_bedrockagentcore_gateway}
  aws_bedrockagentcore_harness:
    externalName: {field: harness_id, keepInSpec: true}
    fields:
      authorizer_configuration: {shape: object}
      authorizer_configuration.custom_jwt_authorizer: {shape: object}
      authorizer_configuration.custom_jwt_authorizer.custom_claim.authorizing_claim_match_value: {shape: object}
      authorizer_configuration.custom_jwt_authorizer.custom_claim.authorizing_claim_match_value.claim_match_value: {shape: object}
      environment: {shape: object}
      environment_artifact: {shape: object}
      environment_artifact.container_configuration: {shape: object}
      memory: {shape: object}
      memory.agentcore_memory_configuration: {shape: object}
      memory.agentcore_memory_configuration.retrieval_config: {shape: object}
      model: {shape: object}
      model.bedrock_model_config: {shape: object}
      model.gemini_model_config: {shape: object}
      model.openai_model_config: {shape: object}
      tool.config: {shape: object}
      tool.config.agentcore_browser: {shape: object}
      tool.config.agentcore_code_interpreter: {shape: object}
      tool.config.agentcore_gateway: {shape: object}
      tool.config.agentcore_gateway.outbound_auth: {shape: object}
      tool.config.agentcore_gateway.outbound_auth.oauth: {shape: object}
      tool.config.inline_function: {shape: object}
      tool.config.remote_mcp: {shape: object}
      truncation: {shape: object}
    references:
      environment.agentcore_runtime_environment.filesystem_configuration.s3_files_access_point.access_point_arn: aws_s3_access_point.arn
      model.gemini_model_config.api_key_arn: aws_secretsmanager_secret.arn
      model.openai_model_config.api_key_arn: aws_secretsmanager_secret.arn
  aws_bedrockagentcore_memory_strategy:
    externalName: {field: memory_strategy_id, keepInSpec: true}
    fields:
      configuration: {shape: object}
      configuration.consolidation: {shape: object}
      configuration.extraction: {shape: object}
  aws_bedrockagentcore_oauth2_credential_provider:
    externalName: {field: name}
    fields:
      oauth2_provider_config: {shape: object}
      oauth2_provider_config.custom_oauth2_provider_config: {shape: object}
      oauth2_provider_config.custom_oauth2_provider_config.oauth_discovery: {shape: object}
      oauth2_provider_config.custom_oauth2_provider_config.oauth_discovery.authorization_server_metadata: {shape: object}
      oauth2_provider_config.github_oauth2_provider_config: {shape: object}
      oauth2_provider_config.google_oauth2_provider_config: {shape: object}
      oauth2_provider_config.microsoft_oauth2_provider_config: {shape: object}
      oauth2_provider_config.salesforce_oauth2_provider_config: {shape: object}
      oauth2_provider_config.slack_oauth2_provider_config: {shape: object}
  aws_bedrockagentcore_token_vault_cmk: {fields: {kms_configuration: {shape: object}}}
  aws_bedrockagentcore_workload_identity: {externalName: {field: name}}

  # billing
  aws_billing_view: {group: billing, kind: View}

  # budgets
  aws_budgets_budget:
    externalName:
      field: name
      template: '{{ .parameters.account_id | default .data.aws_caller_identity.account_id }}:{{ .external_name }}'
    fields: {name_prefix: {statusOnly: true}}
  aws_budgets_budget_action: {references: {definition.iam_action_definition.roles: aws_iam_role}}

  # chime
  aws_chime_voice_connector: {externalName: {field: name}}
  aws_chime_voice_connector_group: {externalName: {field: name}}

  # cloud9
  aws_cloud9_environment_membership: {references: {environment_id: aws_cloud9_environment_ec2, user_arn: aws_iam_user.arn}}

  # cloudcontrol
  aws_cloudcontrolapi_resource: {group: cloudcontrol, kind: Resource}

  # cloudformation
  aws_cloudformation_stack_set: {externalName: {field: name}}

  # cloudfront
  aws_cloudfront_distribution:
    references:
      ordered_cache_behavior.lambda_function_association.lambda_arn: aws_lambda_function.qualified_arn
      origin.s3_origin_config.origin_access_identity: aws_cloudfront_origin_access_identity.cloudfront_access_identity_path
  aws_cloudfront_function: {externalName: {field: name}, fields: {code: {sensitive: true}}}
  aws_cloudfront_key_group: {references: {items: {to: aws_cloudfront_public_key, ref: itemRefs, selector: itemSelector}}}
  aws_cloudfront_origin_request_policy: {externalName: {field: name}}
  aws_cloudfront_public_key: {fields: {encoded_key: {sensitive: true}, name_prefix: {statusOnly: true}}}
  aws_cloudfront_vpc_origin:
    fields:
      vpc_origin_endpoint_config: {shape: object}
      vpc_origin_endpoint_config.origin_ssl_protocols: {shape: object}
    references: {vpc_origin_endpoint_config.arn: aws_lb.arn}

  # cloudhsmv2
  aws_cloudhsm_v2_cluster: {group: cloudhsmv2, kind: Cluster}
  aws_cloudhsm_v2_hsm: {group: cloudhsmv2, kind: HSM}

  # cloudsearch
  aws_cloudsearch_domain: {externalName: {field: name}}
  aws_cloudsearch_domain_service_access_policy: {references: {domain_name: aws_cloudsearch_domain.id}}

  # cloudtrail
  aws_cloudtrail:
    kind: Trail
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:cloudtrail:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:trail/{{ .external_name }}'
    references: {kms_key_id: aws_kms_key, s3_bucket_name: aws_s3_bucket.id}
  aws_cloudtrail_event_data_store: {references: {kms_key_id: aws_kms_key}}

  # cloudwatch
  aws_cloudwatch_composite_alarm:
    externalName: {field: alarm_name}
    references: {alarm_actions: aws_sns_topic.arn, ok_actions: aws_sns_topic.arn}
  aws_cloudwatch_dashboard: {externalName: {field: dashboard_name}}
  aws_cloudwatch_metric_alarm:
    externalName: {field: alarm_name}
    references: {alarm_actions: aws_autoscaling_policy.arn, ok_actions: aws_sns_topic.arn}
  aws_cloudwatch_metric_stream:
    fields: {name_prefix: {statusOnly: true}}
    references: {firehose_arn: aws_kinesis_firehose_delivery_stream.arn}

  # cloudwatchevents
  aws_cloudwatch_event_api_destination: {group: cloudwatchevents, kind: APIDestination, externalName: {field: name}}
  aws_cloudwatch_event_archive:
    group: cloudwatchevents
    kind: Archive
    externalName: {field: name}
    references: {event_source_arn: aws_cloudwatch_event_bus.arn}
  aws_cloudwatch_event_bus: {group: cloudwatchevents, kind: Bus, externalName: {field: name}}
  aws_cloudwatch_event_bus_policy: {group: cloudwatchevents, kind: BusPolicy}
  aws_cloudwatch_event_connection: {group: cloudwatchevents, kind: Connection, externalName: {field: name}}
  aws_cloudwatch_event_endpoint: {group: cloudwatchevents, kind: Endpoint}
  aws_cloudwatch_event_permission:
    group: cloudwatchevents
    kind: Permission
    references: {condition.value: aws_organizations_organization}
  aws_cloudwatch_event_rule:
    group: cloudwatchevents
    kind: Rule
    externalName: {field: name, template: '{{ .parameters.event_bus_name | default "default" }}/{{ .external_name }}'}
    fields: {name_prefix: {statusOnly: true}}
  aws_cloudwatch_event_target: {group: cloudwatchevents, kind: Target, references: {rule: aws_cloudwatch_event_rule}}

  # cloudwatchlogs
  aws_cloudwatch_log_account_policy: {group: cloudwatchlogs, kind: AccountPolicy, externalName: {field: policy_name}}
  aws_cloudwatch_log_anomaly_detector: {group: cloudwatchlogs, kind: AnomalyDetector}
  aws_cloudwatch_log_data_protection_policy: {group: cloudwatchlogs, kind: DataProtectionPolicy}
  aws_cloudwatch_log_delivery: {group: cloudwatchlogs, kind: Delivery}
  aws_cloudwatch_log_delivery_destination: {group: cloudwatchlogs, kind: DeliveryDestination}
  aws_cloudwatch_log_delivery_destination_policy: {group: cloudwatchlogs, kind: DeliveryDestinationPolicy}
  aws_cloudwatch_log_delivery_source: {group: cloudwatchlogs, kind: DeliverySource}
  aws_cloudwatch_log_destination:
    group: cloudwatchlogs
    kind: Destination
    externalName: {field: name}
    references: {target_arn: aws_kinesis_stream.arn}
  aws_cloudwatch_log_destination_policy: {group: cloudwatchlogs, kind: DestinationPolicy, externalName: {field: destination_name}}
  aws_cloudwatch_log_group:
    group: cloudwatchlogs
    kind: Group
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}
    references: {kms_key_id: aws_kms_key.arn}
  aws_cloudwatch_log_index_policy: {group: cloudwatchlogs, kind: IndexPolicy}
  aws_cloudwatch_log_metric_filter: {group: cloudwatchlogs, kind: MetricFilter, externalName: {field: name}}
  aws_cloudwatch_log_resource_policy: {group: cloudwatchlogs, kind: ResourcePolicy, externalName: {field: policy_name}}
  aws_cloudwatch_log_stream: {group: cloudwatchlogs, kind: Stream}
  aws_cloudwatch_log_subscription_filter:
    group: cloudwatchlogs
    kind: SubscriptionFilter
    references: {destination_arn: aws_kinesis_stream.arn}
  aws_cloudwatch_log_transformer: {group: cloudwatchlogs, kind: Transformer}
  aws_cloudwatch_query_definition: {group: cloudwatchlogs, kind: Definition}

  # codeartifact
  aws_codeartifact_domain: {references: {encryption_key: aws_kms_key.arn}}

  # codebuild
  aws_codebuild_project:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:codebuild:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:project/{{ .external_name }}'
    references: {cache.location: aws_s3_bucket}
  aws_codebuild_report_group:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:codebuild:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:report-group/{{ .external_name }}'
    references:
      export_config.s3_destination.bucket: aws_s3_bucket.id
      export_config.s3_destination.encryption_key: aws_kms_key.arn

  # codecommit
  aws_codecommit_approval_rule_template: {externalName: {field: name}}
  aws_codecommit_repository: {externalName: {field: repository_name}, references: {kms_key_id: aws_kms_key}}
  aws_codecommit_trigger: {references: {trigger.destination_arn: aws_sns_topic.arn}}

  # codeguruprofiler
  aws_codeguruprofiler_profiling_group: {externalName: {field: name}}

  # codepipeline
  aws_codepipeline: {externalName: {field: name}, references: {artifact_store.location: aws_s3_bucket}}
  aws_codepipeline_webhook:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:codepipeline:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:webhook:{{ .external_name }}'
    references: {target_pipeline: aws_codepipeline}

  # codestarnotifications
  aws_codestarnotifications_notification_rule:
    references: {resource: aws_codecommit_repository.arn, target.address: aws_sns_topic.arn}

  # cognitoidentity
  aws_cognito_identity_pool: {group: cognitoidentity, kind: Pool}
  aws_cognito_identity_pool_provider_principal_tag:
    group: cognitoidentity
    kind: CognitoIdentityPoolProviderPrincipalTag
    references: {identity_provider_name: aws_cognito_user_pool.endpoint}
  aws_cognito_identity_pool_roles_attachment: {group: cognitoidentity, kind: PoolRolesAttachment}

  # cognitoidp
  aws_cognito_identity_provider: {group: cognitoidp, kind: IdentityProvider}
  aws_cognito_log_delivery_configuration: {group: cognitoidp}
  aws_cognito_managed_login_branding: {group: cognitoidp}
  aws_cognito_managed_user_pool_client: {group: cognitoidp}
  aws_cognito_resource_server: {group: cognitoidp, kind: ResourceServer}
  aws_cognito_risk_configuration: {group: cognitoidp, kind: RiskConfiguration}
  aws_cognito_user:
    group: cognitoidp
    kind: User
    externalName: {field: username, template: '{{ .parameters.user_pool_id }}/{{ .external_name }}'}
  aws_cognito_user_group: {group: cognitoidp, kind: UserGroup}
  aws_cognito_user_in_group: {group: cognitoidp, kind: UserInGroup, references: {group_name: aws_cognito_user_group.name}}
  aws_cognito_user_pool:
    group: cognitoidp
    kind: UserPool
    references:
      lambda_config.create_auth_challenge: aws_lambda_function.arn
      lambda_config.custom_message: aws_lambda_function.arn
      lambda_config.define_auth_challenge: aws_lambda_function.arn
      lambda_config.kms_key_id: aws_kms_key.arn
      lambda_config.post_authentication: aws_lambda_function.arn
      lambda_config.post_confirmation: aws_lambda_function.arn
      lambda_config.pre_authentication: aws_lambda_function.arn
      lambda_config.pre_sign_up: aws_lambda_function.arn
      lambda_config.pre_token_generation: aws_lambda_function.arn
      lambda_config.user_migration: aws_lambda_function.arn
      lambda_config.verify_auth_challenge_response: aws_lambda_function.arn
      sms_configuration.sns_caller_arn: aws_iam_role.arn
  aws_cognito_user_pool_client:
    group: cognitoidp
    kind: UserPoolClient
    references: {analytics_configuration.application_id: aws_pinpoint_app.application_id}
  aws_cognito_user_pool_domain: {group: cognitoidp, kind: UserPoolDomain}
  aws_cognito_user_pool_ui_customization: {group: cognitoidp, kind: UserPoolUICustomization}

  # configservice
  aws_config_aggregate_authorization: {group: configservice}
  aws_config_config_rule:
    group: configservice
    kind: ConfigRule
    externalName: {field: name}
    references: {source.source_identifier: aws_lambda_function.arn}
  aws_config_configuration_aggregator: {group: configservice, kind: ConfigurationAggregator, externalName: {field: name}}
  aws_config_configuration_recorder: {group: configservice, kind: ConfigurationRecorder, externalName: {field: name}}
  aws_config_configuration_recorder_status:
    group: configservice
    kind: AWSConfigurationRecorderStatus
    externalName: {field: name}
  aws_config_conformance_pack: {group: configservice, kind: ConformancePack, externalName: {field: name}}
  aws_config_delivery_channel: {group: configservice, kind: DeliveryChannel, externalName: {field: name}}
  aws_config_organization_conformance_pack: {group: configservice}
  aws_config_organization_custom_policy_rule: {group: configservice}
  aws_config_organization_custom_rule: {group: configservice}
  aws_config_organization_managed_rule: {group: configservice}
  aws_config_remediation_configuration:
    group: configservice
    kind: RemediationConfiguration
    externalName: {field: config_rule_name}
  aws_config_retention_configuration: {group: configservice}

  # connect
  aws_connect_instance: {references: {directory_id: aws_directory_service_directory}}
  aws_connect_instance_storage_config:
    references:
      storage_config.kinesis_firehose_config.firehose_arn: aws_kinesis_firehose_delivery_stream.arn
      storage_config.kinesis_video_stream_config.encryption_config.key_id: aws_kms_key.arn
      storage_config.s3_config.bucket_name: aws_s3_bucket.id
      storage_config.s3_config.encryption_config.key_id: aws_kms_key.arn
  aws_connect_phone_number: {references: {target_arn: aws_connect_instance.arn}}

  # cur
  aws_cur_report_definition: {externalName: {field: report_name}}

  # datasync
  aws_datasync_task:
    references:
      destination_location_arn: aws_datasync_location_s3.arn
      source_location_arn: aws_datasync_location_s3.arn

  # dax
  aws_dax_cluster:
    externalName: {field: cluster_name}
    references: {security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}}
  aws_dax_parameter_group: {externalName: {field: name}}
  aws_dax_subnet_group: {externalName: {field: name}, references: {subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}}}

  # deploy
  aws_codedeploy_app: {group: deploy, kind: App, externalName: {field: name}}
  aws_codedeploy_deployment_config: {group: deploy, kind: DeploymentConfig, externalName: {field: deployment_config_name}}
  aws_codedeploy_deployment_group:
    group: deploy
    kind: DeploymentGroup
    externalName: {field: deployment_group_name, template: '{{ .parameters.app_name }}:{{ .external_name }}'}
    references:
      load_balancer_info.target_group_pair_info.prod_traffic_route.listener_arns: aws_lb_listener.arn
      load_balancer_info.target_group_pair_info.target_group.name: aws_lb_target_group.name
      trigger_configuration.trigger_target_arn: aws_sns_topic.arn

  # devicefarm
  aws_devicefarm_test_grid_project:
    references:
      vpc_config.security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      vpc_config.subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}

  # directconnect
  aws_dx_bgp_peer: {group: directconnect, kind: BGPPeer, references: {virtual_interface_id: aws_dx_private_virtual_interface}}
  aws_dx_connection: {group: directconnect, kind: Connection}
  aws_dx_connection_association: {group: directconnect, kind: ConnectionAssociation}
  aws_dx_connection_confirmation: {group: directconnect}
  aws_dx_gateway: {group: directconnect, kind: Gateway}
  aws_dx_gateway_association:
    group: directconnect
    kind: GatewayAssociation
    references: {associated_gateway_id: aws_vpn_gateway}
  aws_dx_gateway_association_proposal:
    group: directconnect
    kind: GatewayAssociationProposal
    references: {associated_gateway_id: aws_vpn_gateway, dx_gateway_owner_account_id: aws_dx_gateway.owner_account_id}
  aws_dx_hosted_connection: {group: directconnect}
  aws_dx_hosted_private_virtual_interface: {group: directconnect, kind: HostedPrivateVirtualInterface}
  aws_dx_hosted_private_virtual_interface_accepter: {group: directconnect, kind: HostedPrivateVirtualInterfaceAccepter}
  aws_dx_hosted_public_virtual_interface: {group: directconnect, kind: HostedPublicVirtualInterface}
  aws_dx_hosted_public_virtual_interface_accepter: {group: directconnect, kind: HostedPublicVirtualInterfaceAccepter}
  aws_dx_hosted_transit_virtual_interface: {group: directconnect, kind: HostedTransitVirtualInterface}
  aws_dx_hosted_transit_virtual_interface_accepter: {group: directconnect, kind: HostedTransitVirtualInterfaceAccepter}
  aws_dx_lag: {group: directconnect, kind: Lag}
  aws_dx_macsec_key_association: {group: directconnect}
  aws_dx_private_virtual_interface: {group: directconnect, kind: PrivateVirtualInterface}
  aws_dx_public_virtual_interface: {group: directconnect, kind: PublicVirtualInterface}
  aws_dx_transit_virtual_interface: {group: directconnect, kind: TransitVirtualInterface}

  # dlm
  aws_dlm_lifecycle_policy: {references: {policy_details.schedule.cross_region_copy_rule.cmk_arn: aws_kms_key.arn}}

  # dms
  aws_dms_certificate: {externalName: {field: certificate_id}}
  aws_dms_endpoint: {externalName: {field: endpoint_id}}
  aws_dms_event_subscription: {externalName: {field: name}, references: {source_ids: aws_dms_replication_task}}
  aws_dms_replication_instance:
    externalName: {field: replication_instance_id}
    references:
      replication_subnet_group_id: aws_dms_replication_subnet_group.id
      vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}
  aws_dms_replication_subnet_group:
    externalName: {field: replication_subnet_group_id}
    references: {subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}}
  aws_dms_replication_task: {externalName: {field: replication_task_id}}
  aws_dms_s3_endpoint: {externalName: {field: endpoint_id}, references: {server_side_encryption_kms_key_id: aws_kms_key.arn}}

  # docdb
  aws_docdb_cluster:
    externalName: {field: cluster_identifier}
    connectionKeys: {endpoint: '{{ .endpoint }}', arn: '{{ .arn }}', password: '{{ .master_password }}'}
    fields: {cluster_identifier_prefix: {statusOnly: true}, cluster_members: {statusOnly: true}}
    references:
      kms_key_id: aws_kms_key
      vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}
  aws_docdb_cluster_instance: {externalName: {field: identifier}, fields: {identifier_prefix: {statusOnly: true}}}
  aws_docdb_cluster_parameter_group: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_docdb_cluster_snapshot:
    externalName: {field: db_cluster_snapshot_identifier}
    references: {db_cluster_identifier: aws_docdb_cluster.id}
  aws_docdb_event_subscription:
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}
    references: {source_ids: aws_docdb_cluster.id}
  aws_docdb_global_cluster: {references: {source_db_cluster_identifier: aws_docdb_cluster.arn}}
  aws_docdb_subnet_group: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}

  # ds
  aws_directory_service_conditional_forwarder: {group: ds, kind: ConditionalForwarder}
  aws_directory_service_directory: {group: ds, kind: Directory}
  aws_directory_service_log_subscription: {group: ds, kind: LogSubscription}
  aws_directory_service_radius_settings: {group: ds, kind: RadiusSettings}
  aws_directory_service_region: {group: ds, kind: Region}
  aws_directory_service_shared_directory:
    group: ds
    kind: SharedDirectory
    references: {directory_id: aws_directory_service_directory}
  aws_directory_service_shared_directory_accepter: {group: ds, kind: SharedDirectoryAccepter}
  aws_directory_service_trust: {group: ds, kind: Trust}

  # dsql
  aws_dsql_cluster: {externalName: {field: identifier, keepInSpec: true}}
  aws_dsql_cluster_peering: {references: {clusters: aws_dsql_cluster.arn, identifier: aws_dsql_cluster}}

  # dynamodb
  aws_dynamodb_global_table: {externalName: {field: name}}
  aws_dynamodb_resource_policy: {references: {resource_arn: aws_dynamodb_table.arn}}
  aws_dynamodb_table: {externalName: {field: name}}
  aws_dynamodb_table_replica: {references: {global_table_arn: aws_dynamodb_table.arn}}

  # ec2
  aws_ami: {group: ec2, kind: AMI}
  aws_ami_copy: {group: ec2, kind: AMICopy, references: {kms_key_id: aws_kms_key}}
  aws_ami_from_instance: {group: ec2}
  aws_ami_launch_permission: {group: ec2, kind: AMILaunchPermission, references: {image_id: aws_ami}}
  aws_customer_gateway: {group: ec2, kind: CustomerGateway}
  aws_default_network_acl:
    group: ec2
    kind: DefaultNetworkACL
    references:
      default_network_acl_id: aws_vpc.default_network_acl_id
      ingress.cidr_block: aws_default_vpc.cidr_block
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}
  aws_default_route_table:
    group: ec2
    kind: DefaultRouteTable
    references:
      default_route_table_id: aws_vpc.default_route_table_id
      route.egress_only_gateway_id: aws_egress_only_internet_gateway
      route.gateway_id: aws_internet_gateway
  aws_default_security_group: {group: ec2, kind: DefaultSecurityGroup}
  aws_default_subnet: {group: ec2, kind: DefaultSubnet}
  aws_default_vpc: {group: ec2, kind: DefaultVPC}
  aws_default_vpc_dhcp_options: {group: ec2, kind: DefaultVPCDHCPOptions}
  aws_ebs_default_kms_key: {group: ec2, kind: EBSDefaultKMSKey}
  aws_ebs_encryption_by_default: {group: ec2, kind: EBSEncryptionByDefault}
  aws_ebs_fast_snapshot_restore: {group: ec2, kind: EBSFastSnapshotRestore}
  aws_ebs_snapshot: {group: ec2, kind: EBSSnapshot}
  aws_ebs_snapshot_block_public_access: {group: ec2, kind: EBSSnapshotBlockPublicAccess}
  aws_ebs_snapshot_copy: {group: ec2, kind: EBSSnapshotCopy, references: {kms_key_id: aws_kms_key}}
  aws_ebs_snapshot_import: {group: ec2, kind: EBSSnapshotImport, references: {kms_key_id: aws_kms_key}}
  aws_ebs_volume: {group: ec2, kind: EBSVolume, references: {kms_key_id: aws_kms_key}}
  aws_ebs_volume_copy: {group: ec2, kind: EBSVolumeCopy}
  aws_ec2_availability_zone_group: {externalName: {field: group_name}}
  aws_ec2_fleet: {references: {launch_template_config.launch_template_specification.version: aws_launch_template.latest_version}}
  aws_ec2_managed_prefix_list: {references: {entry.cidr: aws_vpc_ipv4_cidr_block_association.cidr_block}}
  aws_ec2_managed_prefix_list_entry: {references: {cidr: aws_vpc.cidr_block}}
  aws_ec2_network_insights_path: {references: {destination: aws_network_interface, source: aws_network_interface}}
  aws_ec2_transit_gateway_connect: {references: {transport_attachment_id: aws_ec2_transit_gateway_vpc_attachment}}
  aws_ec2_transit_gateway_connect_peer: {references: {transit_gateway_attachment_id: aws_ec2_transit_gateway_connect}}
  aws_ec2_transit_gateway_multicast_domain_association:
    references: {transit_gateway_attachment_id: aws_ec2_transit_gateway_vpc_attachment}
  aws_ec2_transit_gateway_peering_attachment_accepter:
    references: {transit_gateway_attachment_id: aws_ec2_transit_gateway_peering_attachment}
  aws_ec2_transit_gateway_prefix_list_reference:
    references:
      transit_gateway_attachment_id: aws_ec2_transit_gateway_vpc_attachment
      transit_gateway_route_table_id: aws_ec2_transit_gateway.association_default_route_table_id
  aws_ec2_transit_gateway_route: {references: {transit_gateway_attachment_id: aws_ec2_transit_gateway_vpc_attachment}}
  aws_ec2_transit_gateway_route_table_association:
    references: {transit_gateway_attachment_id: aws_ec2_transit_gateway_vpc_attachment}
  aws_ec2_transit_gateway_route_table_propagation:
    references: {transit_gateway_attachment_id: aws_ec2_transit_gateway_vpc_attachment}
  aws_ec2_transit_gateway_vpc_attachment: {references: {subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}}}
  aws_ec2_transit_gateway_vpc_attachment_accepter:
    references: {transit_gateway_attachment_id: aws_ec2_transit_gateway_vpc_attachment}
  aws_egress_only_internet_gateway: {group: ec2, kind: EgressOnlyInternetGateway}
  aws_eip: {group: ec2, kind: EIP}
  aws_eip_association: {group: ec2, kind: EIPAssociation, references: {allocation_id: aws_eip}}
  aws_eip_domain_name: {group: ec2}
  aws_flow_log: {group: ec2, kind: FlowLog, references: {log_destination: aws_cloudwatch_log_group.arn}}
  aws_instance:
    group: ec2
    kind: Instance
    fields: {security_groups: {statusOnly: true}}
    references:
      ebs_block_device.kms_key_id: aws_kms_key
      root_block_device.kms_key_id: aws_kms_key
      vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}
  aws_internet_gateway: {group: ec2, kind: InternetGateway}
  aws_internet_gateway_attachment: {group: ec2}
  aws_key_pair: {group: ec2, kind: KeyPair, externalName: {field: key_name}, fields: {key_name_prefix: {statusOnly: true}}}
  aws_launch_template:
    group: ec2
    kind: LaunchTemplate
    fields: {name_prefix: {statusOnly: true}}
    references:
      block_device_mappings.ebs.kms_key_id: aws_kms_key.arn
      network_interfaces.security_groups: {ref: securityGroupRefs, selector: securityGroupSelector}
      security_group_names: {to: aws_security_group, ref: securityGroupNameRefs, selector: securityGroupNameSelector}
      vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}
  aws_main_route_table_association: {group: ec2, kind: MainRouteTableAssociation}
  aws_nat_gateway:
    group: ec2
    kind: NATGateway
    references:
      allocation_id: aws_eip
      availability_zone_address.allocation_ids: aws_eip
      secondary_allocation_ids: aws_eip
  aws_nat_gateway_eip_association: {group: ec2}
  aws_network_acl:
    group: ec2
    kind: NetworkACL
    fields: {egress: {statusOnly: true}, ingress: {statusOnly: true}}
    references: {subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}}
  aws_network_acl_association: {group: ec2, kind: NetworkACLAssociation}
  aws_network_acl_rule: {group: ec2, kind: NetworkACLRule}
  aws_network_interface:
    group: ec2
    kind: NetworkInterface
    fields: {attachment: {statusOnly: true}}
    references: {security_groups: {ref: securityGroupRefs, selector: securityGroupSelector}}
  aws_network_interface_attachment: {group: ec2, kind: NetworkInterfaceAttachment}
  aws_network_interface_permission: {group: ec2, kind: NetworkInterfacePermission}
  aws_network_interface_sg_attachment:
    group: ec2
    kind: NetworkInterfaceSgAttachment
    references: {network_interface_id: aws_instance.primary_network_interface_id}
  aws_placement_group: {group: ec2, kind: PlacementGroup, externalName: {field: name}}
  aws_route:
    group: ec2
    kind: Route
    references: {egress_only_gateway_id: aws_egress_only_internet_gateway, gateway_id: aws_internet_gateway}
  aws_route_table: {group: ec2, kind: RouteTable, fields: {propagating_vgws: {statusOnly: true}, route: {statusOnly: true}}}
  aws_route_table_association: {group: ec2, kind: RouteTableAssociation, references: {gateway_id: aws_internet_gateway}}
  aws_security_group:
    group: ec2
    kind: SecurityGroup
    fields: {egress: {statusOnly: true}, ingress: {statusOnly: true}, name_prefix: {statusOnly: true}}
  aws_security_group_rule:
    group: ec2
    kind: SecurityGroupRule
    references:
      cidr_blocks: aws_vpc.cidr_block
      ipv6_cidr_blocks: aws_vpc.ipv6_cidr_block
      prefix_list_ids: {ref: prefixListIdRefs, selector: prefixListIdSelector}
  aws_snapshot_create_volume_permission:
    group: ec2
    kind: SnapshotCreateVolumePermission
    references: {snapshot_id: aws_ebs_snapshot}
  aws_spot_datafeed_subscription: {group: ec2, kind: SpotDatafeedSubscription}
  aws_spot_fleet_request:
    group: ec2
    kind: SpotFleetRequest
    references: {launch_template_config.launch_template_specification.version: aws_launch_template.latest_version}
  aws_spot_instance_request:
    group: ec2
    kind: SpotInstanceRequest
    references: {vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}}
  aws_subnet: {group: ec2, kind: Subnet}
  aws_volume_attachment: {group: ec2, kind: VolumeAttachment, references: {volume_id: aws_ebs_volume}}
  aws_vpc: {group: ec2, kind: VPC}
  aws_vpc_block_public_access_exclusion: {group: ec2, kind: VPCBlockPublicAccessExclusion}
  aws_vpc_block_public_access_options: {group: ec2, kind: VPCBlockPublicAccessOptions}
  aws_vpc_dhcp_options: {group: ec2, kind: VPCDHCPOptions}
  aws_vpc_dhcp_options_association: {group: ec2, kind: VPCDHCPOptionsAssociation}
  aws_vpc_encryption_control: {group: ec2, kind: VPCEncryptionControl}
  aws_vpc_endpoint:
    group: ec2
    kind: VPCEndpoint
    fields:
      route_table_ids: {statusOnly: true}
      security_group_ids: {statusOnly: true}
      subnet_ids: {statusOnly: true}
  aws_vpc_endpoint_connection_accepter: {group: ec2, kind: VPCEndpointConnectionAccepter}
  aws_vpc_endpoint_connection_notification:
    group: ec2
    kind: VPCEndpointConnectionNotification
    references: {connection_notification_arn: aws_sns_topic.arn}
  aws_vpc_endpoint_policy: {group: ec2, kind: VPCEndpointPolicy}
  aws_vpc_endpoint_private_dns: {group: ec2, kind: VPCEndpointPrivateDNS}
  aws_vpc_endpoint_route_table_association: {group: ec2, kind: VPCEndpointRouteTableAssociation}
  aws_vpc_endpoint_security_group_association: {group: ec2, kind: VPCEndpointSecurityGroupAssociation}
  aws_vpc_endpoint_service: {group: ec2, kind: VPCEndpointService, fields: {allowed_principals: {statusOnly: true}}}
  aws_vpc_endpoint_service_allowed_principal: {group: ec2, kind: VPCEndpointServiceAllowedPrincipal}
  aws_vpc_endpoint_service_private_dns_verification: {group: ec2, kind: VPCEndpointServicePrivateDNSVerification}
  aws_vpc_endpoint_subnet_association: {group: ec2, kind: VPCEndpointSubnetAssociation}
  aws_vpc_ipam: {group: ec2, kind: VPCIpam}
  aws_vpc_ipam_organization_admin_account: {group: ec2, kind: VPCIpamOrganizationAdminAccount}
  aws_vpc_ipam_pool: {group: ec2, kind: VPCIpamPool, references: {source_resource.resource_id: aws_vpc}}
  aws_vpc_ipam_pool_cidr: {group: ec2, kind: VPCIpamPoolCidr}
  aws_vpc_ipam_pool_cidr_allocation: {group: ec2, kind: VPCIpamPoolCidrAllocation}
  aws_vpc_ipam_preview_next_cidr: {group: ec2, kind: VPCIpamPreviewNextCidr}
  aws_vpc_ipam_resource_discovery: {group: ec2, kind: VPCIpamResourceDiscovery}
  aws_vpc_ipam_resource_discovery_association: {group: ec2, kind: VPCIpamResourceDiscoveryAssociation}
  aws_vpc_ipam_scope: {group: ec2, kind: VPCIpamScope}
  aws_vpc_ipv4_cidr_block_association: {group: ec2, kind: VPCIPv4CidrBlockAssociation}
  aws_vpc_ipv6_cidr_block_association: {group: ec2, kind: VPCIPv6CidrBlockAssociation}
  aws_vpc_peering_connection:
    group: ec2
    kind: VPCPeeringConnection
    fields: {accepter: {statusOnly: true}, requester: {statusOnly: true}}
  aws_vpc_peering_connection_accepter: {group: ec2, kind: VPCPeeringConnectionAccepter}
  aws_vpc_peering_connection_options: {group: ec2, kind: VPCPeeringConnectionOptions}
  aws_vpc_route_server: {group: ec2, kind: VPCRouteServer}
  aws_vpc_route_server_endpoint: {group: ec2, kind: VPCRouteServerEndpoint}
  aws_vpc_route_server_peer: {group: ec2, kind: VPCRouteServerPeer}
  aws_vpc_route_server_propagation: {group: ec2, kind: VPCRouteServerPropagation}
  aws_vpc_route_server_vpc_association: {group: ec2, kind: VPCRouteServerVPCAssociation}
  aws_vpc_security_group_egress_rule: {group: ec2, kind: SecurityGroupEgressRule}
  aws_vpc_security_group_ingress_rule: {group: ec2, kind: SecurityGroupIngressRule}
  aws_vpc_security_group_rules_exclusive: {group: ec2}
  aws_vpc_security_group_vpc_association: {group: ec2}
  aws_vpn_concentrator: {group: ec2, kind: VPNConcentrator}
  aws_vpn_connection: {group: ec2, kind: VPNConnection, references: {type: aws_customer_gateway.type}}
  aws_vpn_connection_route: {group: ec2, kind: VPNConnectionRoute}
  aws_vpn_gateway: {group: ec2, kind: VPNGateway}
  aws_vpn_gateway_attachment: {group: ec2, kind: VPNGatewayAttachment}
  aws_vpn_gateway_route_propagation: {group: ec2, kind: VPNGatewayRoutePropagation}

  # ecr
  aws_ecr_repository: {externalName: {field: name}, references: {encryption_configuration.kms_key: aws_kms_key.arn}}
  aws_ecr_repository_creation_template: {references: {encryption_configuration.kms_key: aws_kms_key.arn}}

  # ecrpublic
  aws_ecrpublic_repository: {externalName: {field: repository_name}}

  # ecs
  aws_ecs_capacity_provider:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:ecs:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:capacity-provider/{{ .external_name }}'
  aws_ecs_cluster: {externalName: {field: name}}
  aws_ecs_service:
    externalName: {field: name, template: '{{ .parameters.cluster | default "default" }}/{{ .external_name }}'}
    references:
      network_configuration.security_groups: {ref: securityGroupRefs, selector: securityGroupSelector}
      network_configuration.subnets: {ref: subnetRefs, selector: subnetSelector}
      task_definition: aws_ecs_task_definition.arn

  # efs
  aws_efs_file_system: {references: {kms_key_id: aws_kms_key.arn}}

  # eks
  aws_eks_access_entry:
    references:
      cluster_name: aws_eks_cluster.id
      principal_arn: {to: aws_iam_role.arn, ref: principalArnFromRoleRef, selector: principalArnFromRoleSelector}
  aws_eks_access_policy_association:
    references: {cluster_name: aws_eks_cluster.id, principal_arn: aws_eks_access_entry.principal_arn}
  aws_eks_capability:
    fields:
      configuration: {shape: object}
      configuration.argo_cd: {shape: object}
      configuration.argo_cd.aws_idc: {shape: object}
      configuration.argo_cd.network_access: {shape: object}
  aws_eks_cluster:
    externalName: {field: name}
    references:
      vpc_config.security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      vpc_config.subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}
  aws_eks_fargate_profile:
    externalName: {field: fargate_profile_name, template: '{{ .parameters.cluster_name }}:{{ .external_name }}'}
    references: {subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}}
  aws_eks_node_group:
    externalName: {field: node_group_name, template: '{{ .parameters.cluster_name }}:{{ .external_name }}'}
    fields: {node_group_name_prefix: {statusOnly: true}}
    references:
      remote_access.source_security_group_ids: {ref: sourceSecurityGroupIdRefs, selector: sourceSecurityGroupIdSelector}
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}
      version: aws_eks_cluster.version

  # elasticache
  aws_elasticache_cluster:
    externalName: {field: cluster_id}
    connectionKeys: {cluster_address: '{{ .cluster_address }}', port: '{{ .port }}'}
    references:
      parameter_group_name: aws_elasticache_parameter_group
      replication_group_id: aws_elasticache_replication_group.id
      security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
  aws_elasticache_global_replication_group: {references: {primary_replication_group_id: aws_elasticache_replication_group.id}}
  aws_elasticache_replication_group:
    externalName: {field: replication_group_id}
    connectionKeys:
      configuration_endpoint_address: '{{ .configuration_endpoint_address }}'
      primary_endpoint_address: '{{ .primary_endpoint_address }}'
      reader_endpoint_address: '{{ .reader_endpoint_address }}'
      port: '{{ .port }}'
    references:
      kms_key_id: aws_kms_key
      security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
  aws_elasticache_serverless_cache:
    externalName: {field: name}
    references:
      kms_key_id: aws_kms_key
      security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}
  aws_elasticache_subnet_group:
    externalName: {field: name}
    references: {subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}}
  aws_elasticache_user: {externalName: {field: user_id}}
  aws_elasticache_user_group:
    externalName: {field: user_group_id}
    references: {user_ids: {ref: userIdRefs, selector: userIdSelector}}

  # elasticbeanstalk
  aws_elastic_beanstalk_application: {externalName: {field: name}}
  aws_elastic_beanstalk_application_version:
    externalName: {field: name}
    references: {bucket: aws_s3_bucket.id, key: aws_s3_object.key}
  aws_elastic_beanstalk_configuration_template: {externalName: {field: name}}

  # elasticsearch
  aws_elasticsearch_domain: {externalName: {field: domain_name}}
  aws_elasticsearch_domain_saml_options: {externalName: {field: domain_name}}

  # elastictranscoder
  aws_elastictranscoder_pipeline:
    references:
      content_config.bucket: aws_s3_bucket.id
      input_bucket: aws_s3_bucket.id
      thumbnail_config.bucket: aws_s3_bucket.id

  # elb
  aws_app_cookie_stickiness_policy:
    group: elb
    kind: AppCookieStickinessPolicy
    externalName:
      field: name
      template: '{{ .parameters.load_balancer }}:{{ .parameters.lb_port }}:{{ .external_name }}'
    references: {load_balancer: aws_elb}
  aws_elb: {group: elb, kind: ELB, externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_elb_attachment: {group: elb, kind: Attachment, references: {elb: aws_elb}}
  aws_lb_cookie_stickiness_policy: {group: elb, kind: LBCookieStickinessPolicy, references: {load_balancer: aws_elb.id}}
  aws_lb_ssl_negotiation_policy: {group: elb, kind: LBSSLNegotiationPolicy, references: {load_balancer: aws_elb.id}}
  aws_load_balancer_backend_server_policy: {group: elb, kind: BackendServerPolicy, references: {load_balancer_name: aws_elb}}
  aws_load_balancer_listener_policy: {group: elb, kind: ListenerPolicy, references: {load_balancer_name: aws_elb}}
  aws_load_balancer_policy:
    group: elb
    kind: Policy
    references: {load_balancer_name: aws_elb, policy_attribute.value: aws_load_balancer_policy.policy_name}
  aws_proxy_protocol_policy: {group: elb, kind: ProxyProtocolPolicy, references: {load_balancer: aws_elb}}

  # elbv2
  aws_alb: {group: elbv2}
  aws_alb_listener: {group: elbv2, kind: ALBListener}
  aws_alb_listener_certificate: {group: elbv2, kind: ALBListenerCertificate}
  aws_alb_listener_rule: {group: elbv2, kind: ALBListenerRule}
  aws_alb_target_group: {group: elbv2, kind: ALBTargetGroup}
  aws_alb_target_group_attachment: {group: elbv2, kind: ALBTargetGroupAttachment}
  aws_lb:
    group: elbv2
    kind: LB
    fields: {name_prefix: {statusOnly: true}}
    references:
      security_groups: {ref: securityGroupRefs, selector: securityGroupSelector}
      subnets: {ref: subnetRefs, selector: subnetSelector}
  aws_lb_listener: {group: elbv2, kind: LBListener}
  aws_lb_listener_certificate: {group: elbv2, kind: LBListenerCertificate}
  aws_lb_listener_rule: {group: elbv2, kind: LBListenerRule}
  aws_lb_target_group: {group: elbv2, kind: LBTargetGroup, fields: {name_prefix: {statusOnly: true}}}
  aws_lb_target_group_attachment: {group: elbv2, kind: LBTargetGroupAttachment}
  aws_lb_trust_store: {group: elbv2, kind: LBTrustStore, fields: {name_prefix: {statusOnly: true}}}
  aws_lb_trust_store_revocation: {group: elbv2, kind: LBTrustStoreRevocation}

  # emr
  aws_emr_security_configuration: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}

  # emrcontainers
  aws_emrcontainers_virtual_cluster: {references: {container_provider.id: aws_eks_cluster}}

  # evidently
  aws_evidently_feature: {externalName: {field: name, template: '{{ .external_name }}:{{ .parameters.project }}'}}
  aws_evidently_segment:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:evidently:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:segment/{{ .external_name }}'

  # finspace
  aws_finspace_kx_cluster: {group: finspace, kind: KxCluster}
  aws_finspace_kx_database: {group: finspace, kind: KxDatabase}
  aws_finspace_kx_dataview: {group: finspace, kind: KxDataview}
  aws_finspace_kx_environment: {group: finspace, kind: KxEnvironment}
  aws_finspace_kx_scaling_group: {group: finspace, kind: KxScalingGroup}
  aws_finspace_kx_user: {group: finspace, kind: KxUser}
  aws_finspace_kx_volume: {group: finspace, kind: KxVolume}

  # firehose
  aws_kinesis_firehose_delivery_stream:
    group: firehose
    kind: DeliveryStream
    fields: {arn: {statusOnly: true}, splunk_configuration.hec_token: {sensitive: true}}
    references:
      extended_s3_configuration.data_format_conversion_configuration.schema_configuration.table_name: aws_glue_catalog_table
      iceberg_configuration.destination_table_configuration.database_name: aws_glue_catalog_database
      iceberg_configuration.destination_table_configuration.table_name: aws_glue_catalog_table
      opensearchserverless_configuration.collection_endpoint: aws_opensearchserverless_collection.collection_endpoint

  # fsx
  aws_fsx_backup: {references: {file_system_id: aws_fsx_lustre_file_system}}
  aws_fsx_data_repository_association: {references: {file_system_id: aws_fsx_lustre_file_system}}
  aws_fsx_lustre_file_system:
    references:
      kms_key_id: aws_kms_key
      security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}
  aws_fsx_ontap_file_system:
    references:
      kms_key_id: aws_kms_key
      security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}
  aws_fsx_windows_file_system:
    references:
      active_directory_id: aws_directory_service_directory
      kms_key_id: aws_kms_key.arn
      security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      self_managed_active_directory.domain_join_service_account_secret: aws_secretsmanager_secret.arn
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}

  # gamelift
  aws_gamelift_build: {references: {storage_location.key: aws_s3_object.key}}
  aws_gamelift_fleet: {plural: fleet}
  aws_gamelift_game_session_queue:
    externalName: {field: name}
    references: {destinations: aws_gamelift_fleet.arn, notification_target: aws_sns_topic.arn}
  aws_gamelift_script: {references: {storage_location.key: aws_s3_object.key}}

  # glacier
  aws_glacier_vault: {externalName: {field: name}}

  # glue
  aws_glue_catalog_database:
    externalName:
      field: name
      template: '{{ .parameters.catalog_id | default .data.aws_caller_identity.account_id }}:{{ .external_name }}'
  aws_glue_catalog_table:
    externalName:
      field: name
      template: '{{ .parameters.catalog_id | default .data.aws_caller_identity.account_id }}:{{ .parameters.database_name }}:{{ .external_name }}'
    references: {view_definition.representations.validation_connection: aws_glue_connection}
  aws_glue_classifier: {externalName: {field: name}}
  aws_glue_connection:
    externalName:
      field: name
      template: '{{ .parameters.catalog_id | default .data.aws_caller_identity.account_id }}:{{ .external_name }}'
    references: {physical_connection_requirements.availability_zone: aws_subnet.availability_zone}
  aws_glue_crawler: {externalName: {field: name}}
  aws_glue_data_catalog_encryption_settings:
    references:
      data_catalog_encryption_settings.connection_password_encryption.aws_kms_key_id: aws_kms_key.arn
      data_catalog_encryption_settings.encryption_at_rest.sse_aws_kms_key_id: aws_kms_key.arn
  aws_glue_job: {externalName: {field: name}}
  aws_glue_registry:
    externalName:
      field: registry_name
      template: 'arn:{{ .data.aws_partition.partition }}:glue:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:registry/{{ .external_name }}'
  aws_glue_security_configuration: {externalName: {field: name}}
  aws_glue_trigger: {externalName: {field: name}}
  aws_glue_user_defined_function:
    externalName:
      field: name
      template: '{{ .parameters.catalog_id | default .data.aws_caller_identity.account_id }}:{{ .parameters.database_name }}:{{ .external_name }}'
  aws_glue_workflow: {externalName: {field: name}}

  # grafana
  aws_grafana_workspace: {references: {kms_key_id: aws_kms_key}}

  # guardduty
  aws_guardduty_filter: {externalName: {field: name, template: '{{ .parameters.detector_id }}:{{ .external_name }}'}}
  aws_guardduty_malware_protection_plan:
    fields:
      actions: {shape: object}
      protected_resource: {shape: object}
      protected_resource.s3_bucket: {shape: object}
    references: {protected_resource.s3_bucket.bucket_name: aws_s3_bucket.id}
  aws_guardduty_member: {references: {account_id: aws_guardduty_detector.account_id}}

  # iam
  aws_iam_access_key: {connectionKeys: {username: '{{ .id }}', password: '{{ .secret }}'}}
  aws_iam_account_alias: {externalName: {field: account_alias}}
  aws_iam_group: {externalName: {field: name}}
  aws_iam_group_membership: {references: {users: {ref: userRefs, selector: userSelector}}}
  aws_iam_instance_profile:
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}
    references: {role: aws_iam_role}
  aws_iam_policy:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:iam::{{ .data.aws_caller_identity.account_id }}:policy{{ .parameters.path | default "/" }}{{ .external_name }}'
    fields: {name_prefix: {statusOnly: true}}
  aws_iam_role: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_iam_role_policy:
    externalName: {field: name, template: '{{ .parameters.role }}:{{ .external_name }}'}
    fields: {name_prefix: {statusOnly: true}}
  aws_iam_role_policy_attachment: {references: {role: aws_iam_role}}
  aws_iam_saml_provider:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:iam::{{ .data.aws_caller_identity.account_id }}:saml-provider/{{ .external_name }}'
  aws_iam_server_certificate: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_iam_user: {externalName: {field: name}}
  aws_iam_user_group_membership: {references: {groups: {ref: groupRefs, selector: groupSelector}}}

  # identitystore
  aws_identitystore_group_membership: {references: {member_id: aws_identitystore_user.user_id}}

  # imagebuilder
  aws_imagebuilder_component: {references: {kms_key_id: aws_kms_key}}
  aws_imagebuilder_container_recipe:
    references: {kms_key_id: aws_kms_key, target_repository.repository_name: aws_ecr_repository}
  aws_imagebuilder_infrastructure_configuration:
    references:
      key_pair: aws_key_pair
      security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}

  # iot
  aws_iot_authorizer: {externalName: {field: name}}
  aws_iot_domain_configuration: {externalName: {field: name}, references: {server_certificate_arns: aws_acm_certificate.arn}}
  aws_iot_policy: {externalName: {field: name}}
  aws_iot_policy_attachment: {references: {target: aws_iot_certificate.arn}}
  aws_iot_provisioning_template: {externalName: {field: name}}
  aws_iot_thing: {externalName: {field: name}}
  aws_iot_thing_group: {externalName: {field: name}}
  aws_iot_thing_principal_attachment: {references: {principal: aws_iot_certificate.arn}}
  aws_iot_topic_rule: {externalName: {field: name}}
  aws_iot_topic_rule_destination:
    references:
      vpc_configuration.security_groups: {ref: securityGroupRefs, selector: securityGroupSelector}
      vpc_configuration.subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}

  # kafka
  aws_msk_cluster:
    group: kafka
    kind: Cluster
    references:
      logging_info.broker_logs.cloudwatch_logs.log_group: aws_cloudwatch_log_group
      logging_info.broker_logs.firehose.delivery_stream: aws_kinesis_firehose_delivery_stream.name
  aws_msk_cluster_policy: {group: kafka, kind: ClusterPolicy}
  aws_msk_configuration: {group: kafka, kind: Configuration}
  aws_msk_replicator: {group: kafka, kind: Replicator}
  aws_msk_scram_secret_association:
    group: kafka
    kind: ScramSecretAssociation
    references: {secret_arn_list: {to: aws_secretsmanager_secret, ref: secretArnRefs, selector: secretArnSelector}}
  aws_msk_serverless_cluster:
    group: kafka
    kind: ServerlessCluster
    references:
      vpc_config.security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      vpc_config.subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}
  aws_msk_single_scram_secret_association: {group: kafka, kind: SingleScramSecretAssociation}
  aws_msk_topic: {group: kafka}
  aws_msk_vpc_connection: {group: kafka, kind: VPCConnection}

  # kafkaconnect
  aws_mskconnect_connector:
    group: kafkaconnect
    kind: Connector
    references:
      kafka_cluster.apache_kafka_cluster.vpc.security_groups: {ref: securityGroupRefs, selector: securityGroupSelector}
      kafka_cluster.apache_kafka_cluster.vpc.subnets: {ref: subnetRefs, selector: subnetSelector}
      log_delivery.worker_log_delivery.cloudwatch_logs.log_group: aws_cloudwatch_log_group
      log_delivery.worker_log_delivery.firehose.delivery_stream: aws_kinesis_firehose_delivery_stream.name
      worker_configuration.arn: aws_mskconnect_worker_configuration.arn
  aws_mskconnect_custom_plugin: {group: kafkaconnect, kind: CustomPlugin, references: {location.s3.file_key: aws_s3_object.key}}
  aws_mskconnect_worker_configuration: {group: kafkaconnect, kind: WorkerConfiguration}

  # kendra
  aws_kendra_data_source:
    references:
      configuration.s3_configuration.bucket_name: aws_s3_bucket.id
      configuration.web_crawler_configuration.authentication_configuration.basic_authentication.credentials: aws_secretsmanager_secret.arn
      configuration.web_crawler_configuration.proxy_configuration.credentials: aws_secretsmanager_secret.arn
  aws_kendra_query_suggestions_block_list: {references: {source_s3_path.bucket: aws_s3_bucket.id}}
  aws_kendra_thesaurus:
    plural: thesaurus
    references: {source_s3_path.bucket: aws_s3_bucket.id, source_s3_path.key: aws_s3_object.key}

  # keyspaces
  aws_keyspaces_keyspace: {externalName: {field: name}}

  # kinesis
  aws_kinesis_stream: {externalName: {field: name}, fields: {arn: {statusOnly: true}}, references: {kms_key_id: aws_kms_key}}

  # kinesisanalytics
  aws_kinesis_analytics_application:
    group: kinesisanalytics
    kind: Application
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:kinesisanalytics:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:application/{{ .external_name }}'
    references: {outputs.kinesis_firehose.resource_arn: aws_kinesis_firehose_delivery_stream.arn}

  # kinesisanalyticsv2
  aws_kinesisanalyticsv2_application:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:kinesisanalytics:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:application/{{ .external_name }}'
    references:
      application_configuration.application_code_configuration.code_content.s3_content_location.file_key: aws_s3_object.key
      application_configuration.sql_application_configuration.output.kinesis_firehose_output.resource_arn: aws_kinesis_firehose_delivery_stream.arn
  aws_kinesisanalyticsv2_application_snapshot:
    externalName: {field: snapshot_name, template: '{{ .parameters.application_name }}/{{ .external_name }}'}

  # kinesisvideo
  aws_kinesis_video_stream: {group: kinesisvideo, kind: Stream, references: {kms_key_id: aws_kms_key}}

  # kms
  aws_kms_alias:
    externalName: {field: name, prefix: 'alias/'}
    fields: {name_prefix: {statusOnly: true}}
    references: {target_key_id: aws_kms_key}
  aws_kms_ciphertext: {references: {key_id: aws_kms_key}}
  aws_kms_grant: {references: {grantee_principal: aws_iam_role.arn, key_id: aws_kms_key.arn}}
  aws_kms_replica_external_key: {references: {primary_key_arn: aws_kms_external_key.arn}}

  # lakeformation
  aws_lakeformation_data_lake_settings: {references: {admins: aws_iam_user.arn}}
  aws_lakeformation_permissions:
    references:
      data_location.arn: aws_lakeformation_resource.arn
      database.name: aws_glue_catalog_database
      table_with_columns.name: aws_glue_catalog_table

  # lambda
  aws_lambda_alias: {externalName: {field: name, template: '{{ .parameters.function_name }}/{{ .external_name }}'}}
  aws_lambda_code_signing_config: {references: {allowed_publishers.signing_profile_version_arns: aws_signer_signing_profile.arn}}
  aws_lambda_event_source_mapping:
    references:
      destination_config.on_failure.destination_arn: aws_sqs_queue.arn
      function_name: aws_lambda_function.arn
  aws_lambda_function:
    externalName: {field: function_name}
    fields: {filename: {statusOnly: true}}
    references:
      dead_letter_config.target_arn: aws_sqs_queue.arn
      file_system_config.arn: aws_efs_access_point.arn
      layers: aws_lambda_layer_version.arn
      logging_config.log_group: aws_cloudwatch_log_group
      replacement_security_group_ids: {ref: replacementSecurityGroupIdRefs, selector: replacementSecurityGroupIdSelector}
      vpc_config.security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      vpc_config.subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}
  aws_lambda_function_event_invoke_config:
    references:
      destination_config.on_failure.destination: aws_sqs_queue.arn
      destination_config.on_success.destination: aws_sns_topic.arn
  aws_lambda_layer_version: {references: {s3_bucket: aws_s3_object.bucket, s3_key: aws_s3_object.key}}
  aws_lambda_layer_version_permission:
    references: {layer_name: aws_lambda_layer_version.layer_name, version_number: aws_lambda_layer_version.version}
  aws_lambda_permission: {references: {qualifier: aws_lambda_alias}}

  # lexmodels
  aws_lex_bot: {group: lexmodels, kind: Bot, externalName: {field: name}}
  aws_lex_bot_alias:
    group: lexmodels
    kind: BotAlias
    externalName: {field: name, template: '{{ .parameters.bot_name }}:{{ .external_name }}'}
  aws_lex_intent: {group: lexmodels, kind: Intent, externalName: {field: name}}
  aws_lex_slot_type: {group: lexmodels, kind: SlotType, externalName: {field: name}}

  # licensemanager
  aws_licensemanager_association: {references: {resource_arn: aws_instance.arn}}

  # lightsail
  aws_lightsail_bucket: {externalName: {field: name}}
  aws_lightsail_certificate: {externalName: {field: name}}
  aws_lightsail_container_service: {externalName: {field: name}}
  aws_lightsail_disk: {externalName: {field: name}}
  aws_lightsail_domain_entry:
    externalName:
      field: name
      template: '{{ .external_name }},{{ .parameters.domain_name }},{{ .parameters.type }},{{ .parameters.target }}'
  aws_lightsail_instance: {externalName: {field: name}}
  aws_lightsail_key_pair: {fields: {name_prefix: {statusOnly: true}}}
  aws_lightsail_lb: {externalName: {field: name}}
  aws_lightsail_lb_certificate:
    externalName: {field: name, template: '{{ .parameters.lb_name }},{{ .external_name }}'}
    references: {lb_name: aws_lightsail_lb.id}
  aws_lightsail_lb_stickiness_policy: {externalName: {field: lb_name}}

  # location
  aws_location_geofence_collection: {externalName: {field: collection_name}, references: {kms_key_id: aws_kms_key}}
  aws_location_place_index: {externalName: {field: index_name}}
  aws_location_route_calculator: {externalName: {field: calculator_name}}
  aws_location_tracker: {externalName: {field: tracker_name}, references: {kms_key_id: aws_kms_key}}
  aws_location_tracker_association: {references: {consumer_arn: aws_location_geofence_collection.collection_arn}}

  # macie2
  aws_macie2_classification_job: {fields: {name_prefix: {statusOnly: true}}}
  aws_macie2_custom_data_identifier: {fields: {name_prefix: {statusOnly: true}}}
  aws_macie2_findings_filter: {fields: {name_prefix: {statusOnly: true}}}

  # mediaconvert
  aws_media_convert_queue: {group: mediaconvert, kind: Queue, externalName: {field: name}}

  # medialive
  aws_medialive_multiplex: {plural: multiplices}

  # mediapackage
  aws_media_package_channel: {group: mediapackage, kind: Channel}

  # mediapackagev2
  aws_media_packagev2_channel_group: {group: mediapackagev2, kind: ChannelGroup}

  # mediastore
  aws_media_store_container: {group: mediastore, kind: Container, externalName: {field: name}}
  aws_media_store_container_policy: {group: mediastore, kind: ContainerPolicy}

  # memorydb
  aws_memorydb_acl: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_memorydb_cluster:
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}
    references: {security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}}
  aws_memorydb_multi_region_cluster: {externalName: {field: multi_region_cluster_name, keepInSpec: true}}
  aws_memorydb_parameter_group: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_memorydb_snapshot: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_memorydb_subnet_group:
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}
    references: {subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}}
  aws_memorydb_user: {externalName: {field: user_name}}

  # mq
  aws_mq_broker:
    references:
      security_groups: {ref: securityGroupRefs, selector: securityGroupSelector}
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}

  # mwaa
  aws_mwaa_environment: {externalName: {field: name}}

  # neptune
  aws_neptune_cluster:
    externalName: {field: cluster_identifier}
    fields: {cluster_identifier_prefix: {statusOnly: true}}
    references:
      iam_roles: {to: aws_iam_role, ref: iamRoleRefs, selector: iamRoleSelector}
      replication_source_identifier: aws_neptune_cluster
      snapshot_identifier: aws_neptune_cluster_snapshot
      vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}
  aws_neptune_cluster_endpoint:
    externalName:
      field: cluster_endpoint_identifier
      template: '{{ .parameters.cluster_identifier }}:{{ .external_name }}'
  aws_neptune_cluster_instance: {externalName: {field: identifier}, fields: {identifier_prefix: {statusOnly: true}}}
  aws_neptune_cluster_parameter_group: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_neptune_cluster_snapshot: {externalName: {field: db_cluster_snapshot_identifier}}
  aws_neptune_event_subscription:
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}
    references: {source_ids: aws_neptune_cluster_instance.id}
  aws_neptune_global_cluster:
    externalName: {field: global_cluster_identifier}
    references: {source_db_cluster_identifier: aws_neptune_cluster.arn}
  aws_neptune_parameter_group: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_neptune_subnet_group:
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}
    references: {subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}}

  # networkfirewall
  aws_networkfirewall_firewall_policy:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:network-firewall:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:firewall-policy/{{ .external_name }}'
  aws_networkfirewall_rule_group:
    references:
      rule_group.reference_sets.ip_set_references.ip_set_reference.reference_arn: aws_ec2_managed_prefix_list.arn

  # networkmanager
  aws_networkmanager_attachment_accepter: {references: {attachment_type: aws_networkmanager_vpc_attachment.attachment_type}}
  aws_networkmanager_connect_attachment:
    references:
      edge_location: aws_networkmanager_vpc_attachment.edge_location
      transport_attachment_id: aws_networkmanager_vpc_attachment
  aws_networkmanager_transit_gateway_connect_peer_association:
    references: {transit_gateway_connect_peer_arn: aws_ec2_transit_gateway_connect_peer.arn}

  # networkmonitor
  aws_networkmonitor_monitor: {externalName: {field: monitor_name}}
  aws_networkmonitor_probe: {references: {source_arn: aws_subnet.arn}}

  # opensearch
  aws_opensearch_domain:
    connectionKeys: {endpoint: '{{ .endpoint }}'}
    fields: {access_policies: {statusOnly: true}}
    references:
      encrypt_at_rest.kms_key_id: aws_kms_key.arn
      vpc_options.security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      vpc_options.subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}

  # opensearchserverless
  aws_opensearchserverless_access_policy: {externalName: {field: name}}
  aws_opensearchserverless_collection: {fields: {encryption_config: {shape: object}}}
  aws_opensearchserverless_collection_group: {fields: {capacity_limits: {shape: object}}}
  aws_opensearchserverless_lifecycle_policy: {externalName: {field: name}}
  aws_opensearchserverless_security_config:
    externalName:
      field: name
      template: '{{ .parameters.type }}/{{ .data.aws_caller_identity.account_id }}/{{ .external_name }}'
    fields: {saml_options: {shape: object}}
  aws_opensearchserverless_security_policy: {externalName: {field: name}}
  aws_opensearchserverless_vpc_endpoint:
    references:
      security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}

  # organizations
  aws_organizations_account: {fields: {role_name: {statusOnly: true}}}

  # osis
  aws_osis_pipeline: {externalName: {field: pipeline_name}}

  # pinpoint
  aws_pinpoint_app: {fields: {name_prefix: {statusOnly: true}}}
  aws_pinpoint_sms_channel: {references: {application_id: aws_pinpoint_app.application_id}}

  # pipes
  aws_pipes_pipe:
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}
    references:
      enrichment: aws_cloudwatch_event_api_destination.arn
      source: aws_sqs_queue.arn
      target: aws_sqs_queue.arn

  # qldb
  aws_qldb_ledger: {externalName: {field: name}}
  aws_qldb_stream: {references: {ledger_name: aws_qldb_ledger.id}}

  # ram
  aws_ram_principal_association: {references: {principal: aws_organizations_organization.arn}}
  aws_ram_resource_share_accepter: {references: {share_arn: aws_ram_principal_association.resource_share_arn}}

  # rds
  aws_db_cluster_snapshot: {group: rds, kind: ClusterSnapshot, references: {db_cluster_identifier: aws_rds_cluster.id}}
  aws_db_event_subscription:
    group: rds
    kind: EventSubscription
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}
    references: {source_ids: aws_db_instance.identifier}
  aws_db_instance:
    group: rds
    kind: Instance
    connectionKeys:
      endpoint: '{{ .endpoint }}'
      address: '{{ .address }}'
      host: '{{ .address }}'
      username: '{{ .username }}'
      port: '{{ .port }}'
      password: '{{ .password }}'
    references:
      kms_key_id: aws_kms_key.arn
      performance_insights_kms_key_id: aws_kms_key
      replicate_source_db: aws_db_instance.identifier
      vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}
  aws_db_instance_automated_backups_replication:
    group: rds
    kind: DBInstanceAutomatedBackupsReplication
    references: {kms_key_id: aws_kms_key}
  aws_db_instance_role_association: {group: rds, kind: InstanceRoleAssociation}
  aws_db_option_group: {group: rds, kind: OptionGroup, externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_db_parameter_group:
    group: rds
    kind: ParameterGroup
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}
  aws_db_proxy:
    group: rds
    kind: Proxy
    externalName: {field: name}
    references: {vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}}
  aws_db_proxy_default_target_group: {group: rds, kind: ProxyDefaultTargetGroup}
  aws_db_proxy_endpoint:
    group: rds
    kind: ProxyEndpoint
    externalName: {field: db_proxy_endpoint_name, template: '{{ .parameters.db_proxy_name }}/{{ .external_name }}'}
    references: {vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}}
  aws_db_proxy_target: {group: rds, kind: ProxyTarget}
  aws_db_snapshot: {group: rds, kind: Snapshot, externalName: {field: db_snapshot_identifier}}
  aws_db_snapshot_copy:
    group: rds
    kind: DBSnapshotCopy
    references: {kms_key_id: aws_kms_key, source_db_snapshot_identifier: aws_db_snapshot.db_snapshot_arn}
  aws_db_subnet_group:
    group: rds
    kind: SubnetGroup
    externalName: {field: name}
    fields: {name_prefix: {statusOnly: true}}
    references: {subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}}
  aws_rds_cluster:
    externalName: {field: cluster_identifier}
    connectionKeys:
      endpoint: '{{ .endpoint }}'
      reader_endpoint: '{{ .reader_endpoint }}'
      master_username: '{{ .master_username }}'
      port: '{{ .port }}'
    fields: {cluster_identifier_prefix: {statusOnly: true}, iam_roles: {statusOnly: true}}
    references:
      kms_key_id: aws_kms_key.arn
      performance_insights_kms_key_id: aws_kms_key
      vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}
  aws_rds_cluster_activity_stream: {references: {kms_key_id: aws_kms_key}}
  aws_rds_cluster_endpoint:
    externalName: {field: cluster_endpoint_identifier}
    references:
      cluster_identifier: aws_rds_cluster.id
      excluded_members: aws_rds_cluster_instance.id
      static_members: aws_rds_cluster_instance.id
  aws_rds_cluster_instance:
    externalName: {field: identifier}
    fields: {identifier_prefix: {statusOnly: true}}
    references: {cluster_identifier: aws_rds_cluster.id, performance_insights_kms_key_id: aws_kms_key}
  aws_rds_cluster_parameter_group: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_rds_cluster_role_association: {references: {db_cluster_identifier: aws_rds_cluster.id}}
  aws_rds_global_cluster:
    externalName: {field: global_cluster_identifier}
    connectionKeys: {endpoint: '{{ .endpoint }}'}
    references: {source_db_cluster_identifier: aws_rds_cluster.arn}
  aws_rds_instance_state: {references: {identifier: aws_db_instance.identifier}}

  # redshift
  aws_redshift_authentication_profile: {externalName: {field: authentication_profile_name}}
  aws_redshift_cluster:
    externalName: {field: cluster_identifier}
    references:
      iam_roles: {to: aws_iam_role, ref: iamRoleRefs, selector: iamRoleSelector}
      kms_key_id: aws_kms_key
      vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}
  aws_redshift_endpoint_access:
    externalName: {field: endpoint_name}
    references:
      subnet_group_name: aws_redshift_subnet_group.id
      vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}
  aws_redshift_event_subscription: {externalName: {field: name}, references: {source_ids: aws_redshift_cluster.id}}
  aws_redshift_hsm_client_certificate: {externalName: {field: hsm_client_certificate_identifier}}
  aws_redshift_hsm_configuration: {externalName: {field: hsm_configuration_identifier}}
  aws_redshift_scheduled_action: {externalName: {field: name}}
  aws_redshift_snapshot_copy_grant: {references: {kms_key_id: aws_kms_key}}
  aws_redshift_snapshot_schedule: {externalName: {field: identifier}, fields: {identifier_prefix: {statusOnly: true}}}
  aws_redshift_snapshot_schedule_association:
    references: {cluster_identifier: aws_redshift_cluster.id, schedule_identifier: aws_redshift_snapshot_schedule.id}
  aws_redshift_subnet_group:
    externalName: {field: name}
    references: {subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}}
  aws_redshift_usage_limit: {references: {cluster_identifier: aws_redshift_cluster.id}}

  # redshiftserverless
  aws_redshiftserverless_endpoint_access:
    externalName: {field: endpoint_name}
    references:
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}
      vpc_security_group_ids: {ref: vpcSecurityGroupIdRefs, selector: vpcSecurityGroupIdSelector}
  aws_redshiftserverless_namespace:
    kind: RedshiftServerlessNamespace
    externalName: {field: namespace_name}
    references: {iam_roles: {to: aws_iam_role, ref: iamRoleRefs, selector: iamRoleSelector}, kms_key_id: aws_kms_key}
  aws_redshiftserverless_resource_policy: {references: {resource_arn: aws_redshiftserverless_snapshot.arn}}
  aws_redshiftserverless_snapshot:
    externalName: {field: snapshot_name}
    references: {namespace_name: aws_redshiftserverless_workgroup.namespace_name}
  aws_redshiftserverless_usage_limit: {references: {resource_arn: aws_redshiftserverless_workgroup.arn}}
  aws_redshiftserverless_workgroup:
    externalName: {field: workgroup_name}
    references:
      security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}

  # resourcegroups
  aws_resourcegroups_group: {externalName: {field: name}}

  # route53
  aws_route53_health_check: {references: {child_healthchecks: aws_route53_health_check}}
  aws_route53_hosted_zone_dnssec: {references: {hosted_zone_id: aws_route53_zone}}
  aws_route53_record: {references: {records: aws_eip.public_ip, zone_id: aws_route53_zone}}
  aws_route53_resolver_config: {references: {resource_id: aws_vpc}}
  aws_route53_traffic_policy_instance: {references: {hosted_zone_id: aws_route53_zone}}
  aws_route53_vpc_association_authorization: {references: {zone_id: aws_route53_zone}}

  # route53profiles
  aws_route53profiles_association: {references: {resource_id: aws_vpc}}

  # route53recoverycontrolconfig
  aws_route53recoverycontrolconfig_safety_rule:
    references:
      asserted_controls: aws_route53recoverycontrolconfig_routing_control
      gating_controls: aws_route53recoverycontrolconfig_routing_control.arn
      target_controls: aws_route53recoverycontrolconfig_routing_control.arn

  # route53recoveryreadiness
  aws_route53recoveryreadiness_cell: {externalName: {field: cell_name}}
  aws_route53recoveryreadiness_readiness_check: {externalName: {field: readiness_check_name}}
  aws_route53recoveryreadiness_recovery_group: {externalName: {field: recovery_group_name}}
  aws_route53recoveryreadiness_resource_set:
    externalName: {field: resource_set_name}
    references: {resources.resource_arn: aws_cloudwatch_metric_alarm.arn}

  # route53resolver
  aws_route53_resolver_dnssec_config: {group: route53resolver, kind: DNSSECConfig, references: {resource_id: aws_vpc}}
  aws_route53_resolver_endpoint:
    group: route53resolver
    kind: Endpoint
    references: {security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}}
  aws_route53_resolver_firewall_config: {group: route53resolver, kind: FirewallConfig}
  aws_route53_resolver_firewall_domain_list: {group: route53resolver, kind: FirewallDomainList}
  aws_route53_resolver_firewall_rule: {group: route53resolver, kind: FirewallRule}
  aws_route53_resolver_firewall_rule_group: {group: route53resolver, kind: FirewallRuleGroup}
  aws_route53_resolver_firewall_rule_group_association: {group: route53resolver, kind: FirewallRuleGroupAssociation}
  aws_route53_resolver_query_log_config: {group: route53resolver, kind: QueryLogConfig}
  aws_route53_resolver_query_log_config_association:
    group: route53resolver
    kind: QueryLogConfigAssociation
    references: {resource_id: aws_vpc}
  aws_route53_resolver_rule: {group: route53resolver, kind: Rule}
  aws_route53_resolver_rule_association: {group: route53resolver, kind: RuleAssociation}

  # rum
  aws_rum_app_monitor: {externalName: {field: name}}

  # s3
  aws_s3_bucket:
    externalName: {field: bucket}
    connectionKeys: {id: '{{ .id }}', arn: '{{ .arn }}', region: '{{ .region }}'}
    fields:
      acceleration_status: {statusOnly: true}
      acl: {statusOnly: true}
      bucket_prefix: {statusOnly: true}
      cors_rule: {statusOnly: true}
      grant: {statusOnly: true}
      lifecycle_rule: {statusOnly: true}
      logging: {statusOnly: true}
      object_lock_configuration: {statusOnly: true}
      policy: {statusOnly: true}
      replication_configuration: {statusOnly: true}
      request_payer: {statusOnly: true}
      server_side_encryption_configuration: {statusOnly: true}
      versioning: {statusOnly: true}
      website: {statusOnly: true}
  aws_s3_bucket_abac: {fields: {abac_status: {shape: object}}}
  aws_s3_bucket_accelerate_configuration: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_acl: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_analytics_configuration: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_cors_configuration: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_intelligent_tiering_configuration: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_inventory: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_metric: {references: {bucket: aws_s3_bucket.id, filter.access_point: aws_s3_access_point.arn}}
  aws_s3_bucket_notification: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_object: {references: {bucket: aws_s3_bucket.id, kms_key_id: aws_kms_key}}
  aws_s3_bucket_object_lock_configuration: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_ownership_controls: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_policy: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_public_access_block: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_replication_configuration:
    references:
      bucket: aws_s3_bucket.id
      rule.destination.bucket: aws_s3_bucket.arn
      rule.destination.encryption_configuration.replica_kms_key_id: aws_kms_key
  aws_s3_bucket_request_payment_configuration: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_server_side_encryption_configuration:
    references:
      bucket: aws_s3_bucket.id
      rule.apply_server_side_encryption_by_default.kms_master_key_id: aws_kms_key.arn
  aws_s3_bucket_versioning: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_bucket_website_configuration: {references: {bucket: aws_s3_bucket.id}}
  aws_s3_directory_bucket: {externalName: {field: bucket}}
  aws_s3_object: {references: {bucket: aws_s3_bucket.id, kms_key_id: aws_kms_key}}

  # s3control
  aws_s3_access_point: {group: s3control, kind: AccessPoint, references: {bucket: aws_s3_bucket.id}}
  aws_s3_account_public_access_block: {group: s3control, kind: AccountPublicAccessBlock}
  aws_s3control_access_point_policy: {references: {access_point_arn: aws_s3_access_point.arn}}
  aws_s3control_multi_region_access_point: {references: {details.region.bucket: aws_s3_bucket.id}}
  aws_s3control_object_lambda_access_point: {references: {configuration.supporting_access_point: aws_s3_access_point.arn}}
  aws_s3control_object_lambda_access_point_policy: {references: {name: aws_s3control_object_lambda_access_point.name}}
  aws_s3control_storage_lens_configuration: {references: {storage_lens_configuration.exclude.buckets: aws_s3_bucket.arn}}

  # s3vectors
  aws_s3vectors_index:
    externalName: {field: index_arn, keepInSpec: true}
    fields: {encryption_configuration: {shape: object}, metadata_configuration: {shape: object}}
  aws_s3vectors_vector_bucket:
    externalName: {field: vector_bucket_arn, keepInSpec: true}
    fields: {encryption_configuration: {shape: object}}

  # sagemaker
  aws_sagemaker_app_image_config: {externalName: {field: app_image_config_name}}
  aws_sagemaker_code_repository: {externalName: {field: code_repository_name}}
  aws_sagemaker_device_fleet: {plural: devicefleet, externalName: {field: device_fleet_name}}
  aws_sagemaker_domain:
    references:
      default_user_settings.kernel_gateway_app_settings.custom_image.image_name: aws_sagemaker_image_version.image_name
      kms_key_id: aws_kms_key
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}
  aws_sagemaker_endpoint: {externalName: {field: name}}
  aws_sagemaker_endpoint_configuration: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_sagemaker_feature_group: {externalName: {field: feature_group_name}}
  aws_sagemaker_image: {externalName: {field: image_name}}
  aws_sagemaker_image_version: {references: {image_name: aws_sagemaker_image.id}}
  aws_sagemaker_mlflow_tracking_server: {externalName: {field: tracking_server_name}}
  aws_sagemaker_model: {externalName: {field: name}}
  aws_sagemaker_model_package_group: {externalName: {field: model_package_group_name}}
  aws_sagemaker_notebook_instance:
    externalName: {field: name}
    references: {default_code_repository: aws_sagemaker_code_repository, kms_key_id: aws_kms_key}
  aws_sagemaker_notebook_instance_lifecycle_configuration: {externalName: {field: name}}
  aws_sagemaker_studio_lifecycle_config: {externalName: {field: studio_lifecycle_config_name}}
  aws_sagemaker_workforce:
    externalName: {field: workforce_name}
    references:
      cognito_config.client_id: aws_cognito_user_pool_client
      cognito_config.user_pool: aws_cognito_user_pool_domain.user_pool_id
  aws_sagemaker_workteam:
    externalName: {field: workteam_name}
    references:
      member_definition.cognito_member_definition.client_id: aws_cognito_user_pool_client
      member_definition.cognito_member_definition.user_pool: aws_cognito_user_pool_domain.user_pool_id
      workforce_name: aws_sagemaker_workforce.id

  # scheduler
  aws_scheduler_schedule: {fields: {name_prefix: {statusOnly: true}}, references: {target.arn: aws_sqs_queue.arn}}
  aws_scheduler_schedule_group: {fields: {name_prefix: {statusOnly: true}}}

  # schemas
  aws_schemas_discoverer: {references: {source_arn: aws_cloudwatch_event_bus.arn}}
  aws_schemas_registry: {externalName: {field: name}}

  # secretsmanager
  aws_secretsmanager_secret:
    fields: {name_prefix: {statusOnly: true}, policy: {statusOnly: true}}
    references: {kms_key_id: aws_kms_key}

  # securityhub
  aws_securityhub_action_target:
    externalName:
      field: identifier
      template: 'arn:{{ .data.aws_partition.partition }}:securityhub:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:action/custom/{{ .external_name }}'

  # serverlessrepo
  aws_serverlessapplicationrepository_cloudformation_stack: {group: serverlessrepo, kind: CloudFormationStack}

  # servicecatalog
  aws_servicecatalog_budget_resource_association:
    references: {budget_name: aws_budgets_budget, resource_id: aws_servicecatalog_product}
  aws_servicecatalog_principal_portfolio_association: {references: {principal_arn: aws_iam_user.arn}}
  aws_servicecatalog_tag_option_resource_association: {references: {resource_id: aws_servicecatalog_product}}

  # servicediscovery
  aws_service_discovery_service: {references: {dns_config.namespace_id: aws_service_discovery_private_dns_namespace}}

  # ses
  aws_ses_configuration_set: {externalName: {field: name}}
  aws_ses_domain_dkim: {externalName: {field: domain}}
  aws_ses_domain_identity: {externalName: {field: domain}}
  aws_ses_domain_mail_from: {references: {domain: aws_ses_domain_identity}}
  aws_ses_event_destination:
    externalName: {field: name}
    references: {kinesis_destination.stream_arn: aws_kinesis_firehose_delivery_stream.arn}
  aws_ses_identity_notification_topic: {references: {identity: aws_ses_domain_identity}}
  aws_ses_identity_policy: {references: {identity: aws_ses_domain_identity.arn}}
  aws_ses_receipt_filter: {externalName: {field: name}}
  aws_ses_template: {externalName: {field: name}}

  # sesv2
  aws_sesv2_configuration_set: {externalName: {field: configuration_set_name}}
  aws_sesv2_dedicated_ip_pool: {externalName: {field: pool_name}}
  aws_sesv2_email_identity: {externalName: {field: email_identity}}
  aws_sesv2_email_identity_feedback_attributes: {externalName: {field: email_identity}}
  aws_sesv2_email_identity_mail_from_attributes: {externalName: {field: email_identity}}

  # sfn
  aws_sfn_activity:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:states:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:activity:{{ .external_name }}'
    references: {encryption_configuration.kms_key_id: aws_kms_key.arn}
  aws_sfn_state_machine:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:states:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:stateMachine:{{ .external_name }}'
    fields: {name_prefix: {statusOnly: true}}
    references: {encryption_configuration.kms_key_id: aws_kms_key.arn}

  # signer
  aws_signer_signing_profile: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}
  aws_signer_signing_profile_permission: {references: {profile_version: aws_signer_signing_profile.version}}

  # sns
  aws_sns_platform_application:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:sns:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:app/{{ .parameters.platform }}/{{ .external_name }}'
  aws_sns_topic:
    externalName:
      field: name
      template: 'arn:{{ .data.aws_partition.partition }}:sns:{{ .data.aws_region.region }}:{{ .data.aws_caller_identity.account_id }}:{{ .external_name }}'
    connectionKeys: {arn: '{{ .arn }}'}
    fields: {name_prefix: {statusOnly: true}}
  aws_sns_topic_subscription: {references: {endpoint: aws_sqs_queue.arn}}

  # sqs
  aws_sqs_queue: {connectionKeys: {url: '{{ .url }}'}, fields: {name_prefix: {statusOnly: true}}}
  aws_sqs_queue_policy: {references: {queue_url: aws_sqs_queue}}
  aws_sqs_queue_redrive_allow_policy: {references: {queue_url: aws_sqs_queue}}
  aws_sqs_queue_redrive_policy: {references: {queue_url: aws_sqs_queue}}

  # ssm
  aws_ssm_activation: {references: {iam_role: aws_iam_role.id}}
  aws_ssm_association: {references: {name: aws_ssm_document, targets.values: aws_instance}}
  aws_ssm_default_patch_baseline:
    references: {baseline_id: aws_ssm_patch_baseline, operating_system: aws_ssm_patch_baseline.operating_system}
  aws_ssm_document: {externalName: {field: name}}
  aws_ssm_maintenance_window_task:
    references:
      targets.values: aws_instance
      task_arn: aws_lambda_function.arn
      task_invocation_parameters.automation_parameters.parameter.values: aws_instance
      task_invocation_parameters.run_command_parameters.notification_config.notification_arn: aws_sns_topic.arn
      task_invocation_parameters.run_command_parameters.output_s3_bucket: aws_s3_bucket.id
  aws_ssm_parameter: {externalName: {field: name}}
  aws_ssm_resource_data_sync: {externalName: {field: name}, references: {s3_destination.region: aws_s3_bucket.region}}

  # ssoadmin
  aws_ssoadmin_account_assignment:
    references:
      principal_id: {to: aws_identitystore_group, ref: principalIdFromGroupRef, selector: principalIdFromGroupSelector}
  aws_ssoadmin_customer_managed_policy_attachment:
    references:
      customer_managed_policy_reference.name: {to: aws_iam_policy, ref: policyNameRef, selector: policyNameSelector}
  aws_ssoadmin_permissions_boundary_attachment:
    references: {permissions_boundary.customer_managed_policy_reference.name: aws_iam_policy}

  # swf
  aws_swf_domain: {externalName: {field: name}, fields: {name_prefix: {statusOnly: true}}}

  # timestreaminfluxdb
  aws_timestreaminfluxdb_db_cluster:
    fields:
      log_delivery_configuration: {shape: object}
      log_delivery_configuration.s3_configuration: {shape: object}
      maintenance_schedule: {shape: object}
  aws_timestreaminfluxdb_db_instance:
    fields:
      log_delivery_configuration: {shape: object}
      log_delivery_configuration.s3_configuration: {shape: object}
      maintenance_schedule: {shape: object}

  # timestreamwrite
  aws_timestreamwrite_database: {externalName: {field: database_name}, references: {kms_key_id: aws_kms_key}}

  # transcribe
  aws_transcribe_language_model: {externalName: {field: model_name}}
  aws_transcribe_vocabulary: {externalName: {field: vocabulary_name}}
  aws_transcribe_vocabulary_filter: {externalName: {field: vocabulary_filter_name}}

  # transfer
  aws_transfer_server:
    references:
      certificate: aws_acm_certificate.arn
      directory_id: aws_directory_service_directory
      endpoint_details.address_allocation_ids: aws_eip
  aws_transfer_tag: {references: {resource_arn: aws_transfer_server.arn}}
  aws_transfer_user: {externalName: {field: user_name, template: '{{ .parameters.server_id }}/{{ .external_name }}'}}
  aws_transfer_workflow: {references: {steps.custom_step_details.target: aws_lambda_function.arn}}

  # verifiedaccess
  aws_verifiedaccess_endpoint:
    references:
      cidr_options.cidr: aws_subnet.cidr_block
      security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      verified_access_group_id: aws_verifiedaccess_group
  aws_verifiedaccess_instance_logging_configuration: {references: {access_logs.s3.bucket_name: aws_s3_bucket.id}}

  # vpclattice
  aws_vpclattice_access_log_subscription: {references: {resource_identifier: aws_vpclattice_service_network}}
  aws_vpclattice_auth_policy: {references: {resource_identifier: aws_vpclattice_service.arn}}
  aws_vpclattice_listener_rule: {references: {listener_identifier: aws_vpclattice_listener.listener_id}}
  aws_vpclattice_resource_configuration:
    references: {resource_configuration_definition.arn_resource.arn: aws_rds_cluster_instance.arn}
  aws_vpclattice_resource_gateway:
    references:
      security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}
  aws_vpclattice_resource_policy: {references: {resource_arn: aws_vpclattice_service_network.arn}}
  aws_vpclattice_service_network_vpc_association:
    references: {security_group_ids: {ref: securityGroupIdRefs, selector: securityGroupIdSelector}}

  # waf
  aws_waf_rate_based_rule: {references: {predicates.data_id: aws_waf_ipset}}
  aws_waf_rule: {references: {predicates.data_id: aws_waf_ipset}}
  aws_waf_web_acl: {references: {logging_configuration.log_destination: aws_kinesis_firehose_delivery_stream.arn}}

  # wafregional
  aws_wafregional_rate_based_rule: {references: {predicate.data_id: aws_wafregional_ipset}}
  aws_wafregional_rule: {references: {predicate.data_id: aws_wafregional_ipset}}
  aws_wafregional_web_acl: {references: {logging_configuration.log_destination: aws_kinesis_firehose_delivery_stream.arn}}

  # wafv2
  aws_wafv2_ip_set: {fields: {name_prefix: {statusOnly: true}}}
  aws_wafv2_regex_pattern_set: {fields: {name_prefix: {statusOnly: true}}}
  aws_wafv2_rule_group: {fields: {name_prefix: {statusOnly: true}, rules_json: {name: ruleJson}}}
  aws_wafv2_web_acl: {fields: {name_prefix: {statusOnly: true}}}
  aws_wafv2_web_acl_association: {references: {resource_arn: aws_api_gateway_stage.arn}}
  aws_wafv2_web_acl_logging_configuration: {references: {log_destination_configs: aws_kinesis_firehose_delivery_stream.arn}}
  aws_wafv2_web_acl_rule_group_association:
    fields:
      managed_rule_group: {shape: object}
      managed_rule_group.managed_rule_group_configs: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_acfp_rule_set: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_acfp_rule_set.request_inspection: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_acfp_rule_set.request_inspection.address_fields: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_acfp_rule_set.request_inspection.email_field: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_acfp_rule_set.request_inspection.password_field: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_acfp_rule_set.request_inspection.phone_number_fields: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_acfp_rule_set.request_inspection.username_field: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_acfp_rule_set.response_inspection: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_acfp_rule_set.response_inspection.body_contains: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_acfp_rule_set.response_inspection.header: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_acfp_rule_set.response_inspection.json: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_acfp_rule_set.response_inspection.status_code: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_anti_ddos_rule_set: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_anti_ddos_rule_set.client_side_action_config: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_anti_ddos_rule_set.client_side_action_config.challenge: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_atp_rule_set: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_atp_rule_set.request_inspection: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_atp_rule_set.request_inspection.password_field: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_atp_rule_set.request_inspection.username_field: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_atp_rule_set.response_inspection: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_atp_rule_set.response_inspection.body_contains: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_atp_rule_set.response_inspection.header: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_atp_rule_set.response_inspection.json: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_atp_rule_set.response_inspection.status_code: {shape: object}
      managed_rule_group.managed_rule_group_configs.aws_managed_rules_bot_control_rule_set: {shape: object}
      managed_rule_group.rule_action_override.action_to_use: {shape: object}
      managed_rule_group.rule_action_override.action_to_use.allow: {shape: object}
      managed_rule_group.rule_action_override.action_to_use.allow.custom_request_handling: {shape: object}
      managed_rule_group.rule_action_override.action_to_use.block: {shape: object}
      managed_rule_group.rule_action_override.action_to_use.block.custom_response: {shape: object}
      managed_rule_group.rule_action_override.action_to_use.captcha: {shape: object}
      managed_rule_group.rule_action_override.action_to_use.captcha.custom_request_handling: {shape: object}
      managed_rule_group.rule_action_override.action_to_use.challenge: {shape: object}
      managed_rule_group.rule_action_override.action_to_use.challenge.custom_request_handling: {shape: object}
      managed_rule_group.rule_action_override.action_to_use.count: {shape: object}
      managed_rule_group.rule_action_override.action_to_use.count.custom_request_handling: {shape: object}
      rule_group_reference: {shape: object}
      rule_group_reference.rule_action_override.action_to_use: {shape: object}
      rule_group_reference.rule_action_override.action_to_use.allow: {shape: object}
      rule_group_reference.rule_action_override.action_to_use.allow.custom_request_handling: {shape: object}
      rule_group_reference.rule_action_override.action_to_use.block: {shape: object}
      rule_group_reference.rule_action_override.action_to_use.block.custom_response: {shape: object}
      rule_group_reference.rule_action_override.action_to_use.captcha: {shape: object}
      rule_group_reference.rule_action_override.action_to_use.captcha.custom_request_handling: {shape: object}
      rule_group_reference.rule_action_override.action_to_use.challenge: {shape: object}
      rule_group_reference.rule_action_override.action_to_use.challenge.custom_request_handling: {shape: object}
      rule_group_reference.rule_action_override.action_to_use.count: {shape: object}
      rule_group_reference.rule_action_override.action_to_use.count.custom_request_handling: {shape: object}
      visibility_config: {shape: object}

  # workspaces
  aws_workspaces_directory:
    references:
      directory_id: aws_directory_service_directory
      subnet_ids: {ref: subnetIdRefs, selector: subnetIdSelector}

  # xray
  aws_xray_encryption_config: {references: {key_id: aws_kms_key.arn}}
  aws_xray_sampling_rule: {externalName: {field: rule_name}}
