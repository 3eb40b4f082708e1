// A stale-address bug, in a program that is built with an allocator of its own. It also uses threads and forks.
#include <cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void* replay(void* is_stale) {
  CUstream stream = NULL;
  CUdeviceptr buffer = 0;
  CUgraph graph = NULL;
  CUgraphExec exec = NULL;
  void* source = calloc(1, 64);
  cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
  cuMemAlloc(&buffer, 64);
  cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  cuMemcpyHtoDAsync(buffer, source, 64, stream);
  cuStreamEndCapture(stream, &graph);
  cuGraphInstantiate(&exec, graph, 0);
  if (is_stale != NULL) cuMemFree(buffer);  // cause: own-malloc
  cuGraphLaunch(exec, stream);
  cuStreamSynchronize(stream);
  cuGraphExecDestroy(exec);
  cuGraphDestroy(graph);
  cuStreamDestroy(stream);
  free(source);
  return NULL;
}

int main(void) {
  pthread_t threads[4];
  int status = -1;
  for (int index = 0; index < 4; ++index) pthread_create(&threads[index], NULL, replay, NULL);
  for (int index = 0; index < 4; ++index) pthread_join(threads[index], NULL);
  replay(&status);
  if (fork() == 0) exit(replay(NULL) != NULL);
  wait(&status);
  printf("the child ended with %d\n", status);
  return 0;
}
