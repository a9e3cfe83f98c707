/* What the data planes share: the form of their URLs and the meaning of their refusals. */
#pragma once

#include "client/checks/kind.h"

struct data_url {
    const char *origin, *host;
    const char *account;      /* the host's first label */
    const char *text;         /* without the query */
    struct text_list parts;   /* of the path, decoded */
    const char *path, *query; /* encoded; the path has no final slash */
};

/* True if `id` is a URL or a host of the form NAME.`label`.SUFFIX. The cloud is not known at plan
 * time, so any suffix passes here, and azure_send refuses a foreign one. */
bool data_url_parse(struct arena *arena, const struct id_text *id, const char *label,
                    struct data_url *url, const char **problem);

/* A kind of URL embeds this as its first member. */
struct data_check {
    struct id_check base;
    struct data_url url;
    const char *arm_type; /* of the resource that owns the host */
    /* A name that nothing has, for a read that tests access and can return nothing. */
    const char *unused_name;
};

/* With no path, its absence means that Resource Manager calls the name free. */
struct data_check
data_check_at(struct arena *arena, const struct data_url *url, const char *arm_type,
              struct azure_reply (*read)(struct probe *, const struct id_check *));

/* Judges a data plane's refusal, or a host that does not resolve. `role` is one that would allow
 * the read. */
void data_judge(struct arena *arena, struct azure_reply *reply, enum service service,
                const char *role);

enum obstacle { OBSTACLE_NONE, OBSTACLE_ROLE, OBSTACLE_ACCESS_POLICY, OBSTACLE_NETWORK };

/* For a reply that data_judge has seen. */
enum obstacle data_obstacle(const struct azure_reply *reply);
