"""GitHub Actions and Azure DevOps, which hand a job its OIDC tokens."""

from simulator.azure import Azure
from simulator.messages import Request, Response
from simulator.routing import Service
from simulator.signing import AUDIENCE, oidc_token

GITHUB_URL = "https://actions.sim.test/idtoken?api-version=2.0"
DEVOPS_URL = "https://devops.sim.test/jobs/1/oidctoken"
REQUEST_TOKEN = "simulated-pipeline-request-token"
SERVICE_CONNECTION = "5c0ffee0-0000-4000-8000-000000000001"

GITHUB = Service("github", lambda _azure, host: host == "actions.sim.test")
DEVOPS = Service("devops", lambda _azure, host: host == "devops.sim.test")


@GITHUB.route("GET", "/idtoken")
def github_token(azure: Azure, request: Request) -> Response:
    if request.bearer != REQUEST_TOKEN:
        return Response(401, {"message": "Bad credentials"})
    audience = request.query.get("audience", "https://github.com/owner")
    token = oidc_token(azure.now(), "github", min(300, azure.tokens.lifetime), aud=audience)
    return Response(200, {"count": 1, "value": token})


@DEVOPS.route("POST", "/jobs/1/oidctoken")
def devops_token(azure: Azure, request: Request) -> Response:
    if request.bearer != REQUEST_TOKEN:
        return Response(203, "<html>Sign in</html>", {"Content-Type": "text/html"})
    if "content-length" not in request.headers:
        return Response(411)
    if not request.headers.get("content-type", "").startswith("application/json"):
        return Response(415)
    if "api-version" not in request.query:
        return Response(400, {"message": "No api-version was supplied."})
    if request.query.get("serviceConnectionId") != SERVICE_CONNECTION:
        return Response(404, {"message": "No such service connection."})
    token = oidc_token(azure.now(), "devops", min(600, azure.tokens.lifetime), aud=AUDIENCE)
    return Response(200, {"oidcToken": token})
