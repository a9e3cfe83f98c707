/* Samples a wait's checks side by side, each when its stopping rule asks. */
#pragma once

#include "client/strand.h"

struct sampler;

/* Sampling stops when `context` ends. The checks must outlive the sampler. */
struct sampler *sampler_new(struct client *client, struct context *context,
                            const struct check *const *checks, size_t count,
                            int consecutive_successes);
/* Cancels the samples in flight and waits for them. */
void sampler_free(struct sampler *sampler);

enum sampling { SAMPLING_PENDING, SAMPLING_PASSED, SAMPLING_REFUSED, SAMPLING_ENDED };

/* Samples until there is a result, or gives "pending" at `until_ms`. */
enum sampling sampler_run(struct sampler *sampler, int64_t until_ms);

/* How the check at `index` has fared so far. */
struct track {
    struct strand *strand;   /* the first of its chain */
    int64_t samples, misses; /* of displaced strands too */
};
const struct track *sampler_track(const struct sampler *sampler, size_t index);
