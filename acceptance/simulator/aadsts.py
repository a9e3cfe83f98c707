"""The token endpoint's refusals."""

import uuid

from simulator.messages import RefusalError, Response

ERRORS = {
    70011: (
        400,
        "invalid_scope",
        "The provided value for the input parameter 'scope' is not valid.",
    ),
    70003: (400, "unsupported_grant_type", "The app requested an unsupported grant type."),
    90002: (400, "invalid_request", "Tenant not found."),
    500011: (400, "invalid_resource", "The resource principal was not found in the tenant."),
    700016: (400, "unauthorized_client", "The application was not found in the directory."),
    7000112: (400, "unauthorized_client", "The application is disabled."),
    7000215: (401, "invalid_client", "Invalid client secret provided."),
    7000218: (
        401,
        "invalid_client",
        "The body must contain 'client_assertion' or 'client_secret'.",
    ),
    7000222: (401, "invalid_client", "The provided client secret keys are expired."),
    7000229: (401, "invalid_client", "The client application is missing a service principal."),
    50027: (400, "invalid_request", "JWT token is invalid or malformed."),
    70025: (401, "invalid_client", "The application has no federated identity credentials."),
    700021: (401, "invalid_client", "The assertion's identifier does not match 'client_id'."),
    700023: (401, "invalid_client", "The assertion's audience does not match the issuer."),
    700024: (401, "invalid_client", "Client assertion is not within its valid time range."),
    700027: (401, "invalid_client", "Client assertion failed signature validation."),
    700211: (401, "invalid_client", "No federated identity record matches the issuer."),
    700212: (401, "invalid_client", "No federated identity record matches the audience."),
    700213: (401, "invalid_client", "No federated identity record matches the subject."),
    900144: (400, "invalid_request", "The request body lacks a required parameter."),
    7002138: (401, "invalid_client", "The subject matches only when case is ignored."),
}


def aadsts(code: int) -> RefusalError:
    status, error, description = ERRORS[code]
    body = {
        "error": error,
        "error_description": f"AADSTS{code}: {description}",
        "error_codes": [code],
        "trace_id": str(uuid.uuid4()),
        "correlation_id": str(uuid.uuid4()),
    }
    return RefusalError(Response(status, body))
