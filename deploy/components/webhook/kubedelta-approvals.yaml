version: 1
approvals: []
