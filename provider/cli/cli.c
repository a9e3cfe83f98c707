#include "cli/cli.h"

#include "base/os.h"
#include "cli/arguments.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "resources/wait_config.h"
#include "schema/schema.h"

#include <stdio.h>

#define PROGRAM "terraform-provider-propagation"

enum { EXIT_READY, EXIT_NOT_READY, EXIT_USAGE };

static const char introduction[] =
    PROGRAM " " PROVIDER_VERSION "\n"
            "Waits until what Azure calls \"created\" has replicated and can be used.\n"
            "\n"
            "This is a provider: Terraform or OpenTofu starts it for a configuration that\n"
            "uses propagation_wait, stable_principal or propagation_pin. Scripts can run\n"
            "the same wait as a command.\n"
            "\n";

static const char usage[] =
    "Usage: " PROGRAM " wait [OPTION...] [ID...]\n"
    "       " PROGRAM " --help | --version\n"
    "\n"
    "Waits until each ID can be used: an Azure resource ID, a directory object's ID,\n"
    "a service principal's client ID, or a vault, storage or registry URL.\n"
    "\n"
    "  --absent ID                Wait until this is gone. Can be repeated.\n"
    "  --sign-in CLIENT_ID        Wait until this application can sign in with the\n"
    "                             secret in " SECRET_VARIABLE ".\n"
    "  --timeout D                Give up on the checks after D. Default: 30m.\n"
    "  --defer-completion D       Hold for D after the checks pass.\n"
    "  --indirect-margin D        Replace the margin held after indirect evidence.\n"
    "  --consecutive-successes N  Replace the stopping rule by N successes in a row,\n"
    "                             one a second.\n"
    "  --json                     Print the result as JSON.\n"
    "\n"
    "D is a duration such as 45s, 1m30s or 1.5h. Login is as for azurerm: the ARM_*\n"
    "variables, or the Azure CLI. Progress and errors go to standard error.\n"
    "Exit code: 0 ready; 1 failed, timed out or interrupted; 2 wrong usage.\n";

/* Lives as long as the process, since an interrupt may come at any time. */
static struct context *interruptible;

static void interrupt(void)
{
    context_cancel(interruptible);
}

static int show_help(FILE *stream, int exit_code)
{
    fputs(introduction, stream);
    fputs(usage, stream);
    return exit_code;
}

static int refuse(const struct diags *diags)
{
    report_diagnostics(diags);
    fputs("Run \"" PROGRAM " --help\" for usage.\n", stderr);
    return EXIT_USAGE;
}

static int run_wait(struct wait_spec spec, bool json, struct diags *diags)
{
    interruptible = context_new(NULL, NO_DEADLINE);
    os_on_interrupt(interrupt);

    struct progress_display display = progress_display_open();
    spec.report = progress_display_report;
    spec.listener = &display;
    struct client *client = client_new(&value_null);
    struct wait_result result = wait_run(client, interruptible, &spec, diags);
    client_free(client);
    progress_display_clear(&display);

    report_diagnostics(diags);
    if (json)
        report_json(&result, spec.count, diags);
    else if (result.outcome == WAIT_READY)
        report_ready(&result, spec.count);
    if (fflush(stdout) != 0) {
        perror("Error: Cannot write the result");
        return EXIT_NOT_READY;
    }
    return result.outcome == WAIT_READY ? EXIT_READY : EXIT_NOT_READY;
}

static int wait_command(struct text_list words, struct diags *diags)
{
    struct arguments arguments = arguments_parse(words, diags);
    if (arguments.help)
        return show_help(stdout, EXIT_READY);
    if (diags_failed(diags))
        return refuse(diags);

    schema_validate(&wait_action_schema, arguments.config, diags);
    if (diags_failed(diags))
        return refuse(diags);

    struct wait_spec spec = wait_config_read(arguments.config, diags);
    return diags_failed(diags) ? refuse(diags) : run_wait(spec, arguments.json, diags);
}

int cli_main(int argc, char **argv)
{
    if (argc < 2)
        return show_help(stderr, EXIT_USAGE);

    const char *command = argv[1];
    if (text_equal(command, "--help") || text_equal(command, "-h") || text_equal(command, "help"))
        return show_help(stdout, EXIT_READY);
    if (text_equal(command, "--version") || text_equal(command, "version")) {
        puts(PROGRAM " " PROVIDER_VERSION);
        return EXIT_READY;
    }

    SCOPED_ARENA(arena);
    struct diags diags = {.arena = &arena};
    if (text_equal(command, "wait"))
        return wait_command((struct text_list){(const char **)argv + 2, (size_t)argc - 2}, &diags);
    diag_error(&diags, NULL, "Unknown command",
               "The only command is \"wait\", and it comes first.");
    return refuse(&diags);
}
