/* Runs each job at once on a thread of its own, reusing idle threads. No job ever queues. */
#pragma once

void worker_run(void (*job)(void *), void *argument);
