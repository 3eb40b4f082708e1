#include <graphlint/graphlint.h>
#include <string.h>

int main(int argc, char** argv) { return argc == 2 && strcmp(argv[1], "two words") == 0 ? GRAPHLINT_DEFAULT_POOL : 1; }
