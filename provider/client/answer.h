#ifndef CLIENT_ANSWER_H
#define CLIENT_ANSWER_H

/* What one probe says about the condition that a check waits for. */
enum answer {
    ANSWER_YES,     /* it holds on the replica that answered */
    ANSWER_NOT_YET, /* it does not hold there, and may later */
    ANSWER_NONE,    /* throttled, 5xx, network or unreadable: evidence of nothing */
    ANSWER_NEVER,   /* no amount of waiting will help */
};

#endif
