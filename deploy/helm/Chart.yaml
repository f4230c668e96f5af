apiVersion: v2
name: aea
description: A self-hosted bot that turns Jira tickets into pull requests and revises them until they merge.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
