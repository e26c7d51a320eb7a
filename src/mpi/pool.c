#include "mpi/pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

struct queue {
    struct task *first, *last;
};

struct pool {
    const struct block_maker *maker;
    pthread_mutex_t lock; /* over the queues and `is_closing` */
    pthread_cond_t has_given, has_finished;
    struct queue given, finished;
    bool is_closing;
    size_t thread_count;
    pthread_t threads[];
};

static void push(struct queue *queue, struct task *task)
{
    task->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = task;
    queue->last = task;
}

static struct task *pop(struct queue *queue)
{
    struct task *task = queue->first;
    if (task)
        queue->first = task->next;
    return task;
}

static void make(const struct block_maker *maker, void *scratch, struct task *task)
{
    kutta_error err;
    text_clear(&task->bytes);
    task->status =
        scratch ? maker->make(scratch, task->block, &task->bytes, &err) : fail_memory(&err);
    if (task->status == KUTTA_OK && task->bytes.failed)
        task->status = fail_memory(&err);
    if (task->status != KUTTA_OK) {
        text_free(&task->bytes);
        text_add(&task->bytes, err.message);
    }
}

static void *work(void *context)
{
    struct pool *pool = context;
    void *scratch = pool->maker->open(pool->maker->shared);
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_closing) {
        struct task *task = pop(&pool->given);
        if (!task) {
            pthread_cond_wait(&pool->has_given, &pool->lock);
            continue;
        }
        pthread_mutex_unlock(&pool->lock);
        make(pool->maker, scratch, task);
        pthread_mutex_lock(&pool->lock);
        push(&pool->finished, task);
        pthread_cond_signal(&pool->has_finished);
    }
    pthread_mutex_unlock(&pool->lock);
    if (scratch)
        pool->maker->close(scratch);
    return NULL;
}

struct pool *pool_new(const struct block_maker *maker, size_t thread_count)
{
    struct pool *pool = malloc(sizeof *pool + thread_count * sizeof *pool->threads);
    if (!pool)
        return NULL;
    *pool = (struct pool){.maker = maker,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .has_given = PTHREAD_COND_INITIALIZER,
                          .has_finished = PTHREAD_COND_INITIALIZER};
    while (pool->thread_count < thread_count &&
           pthread_create(&pool->threads[pool->thread_count], NULL, work, pool) == 0)
        pool->thread_count++;
    if (pool->thread_count > 0)
        return pool;
    pool_free(pool);
    return NULL;
}

void pool_free(struct pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    pthread_cond_broadcast(&pool->has_given);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->has_given);
    pthread_cond_destroy(&pool->has_finished);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void pool_give(struct pool *pool, struct task *task)
{
    pthread_mutex_lock(&pool->lock);
    push(&pool->given, task);
    pthread_cond_signal(&pool->has_given);
    pthread_mutex_unlock(&pool->lock);
}

struct task *pool_finished(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    struct task *task = pop(&pool->finished);
    pthread_mutex_unlock(&pool->lock);
    return task;
}

void pool_await(struct pool *pool, long nanoseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += nanoseconds;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(&pool->lock);
    if (!pool->finished.first)
        pthread_cond_timedwait(&pool->has_finished, &pool->lock, &until);
    pthread_mutex_unlock(&pool->lock);
}
