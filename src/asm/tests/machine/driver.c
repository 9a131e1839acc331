// Runs the forms that are linked with it. Each record on standard input is a state that names a
// form. The state after that form has run goes to standard output.
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

// As in state.rs.
struct {
    uint64_t form, signal, taken, flags, integers[32], masks[4];
    uint8_t vectors[4][64], memory[256];
} state __attribute__((aligned(64)));

void run_form(void);

static sigjmp_buf stopped;
static char signal_stack[1 << 16];

static void stop(int signal) {
    state.signal = signal;
    siglongjmp(stopped, 1);
}

int main(void) {
    void *wanted = (void *)0x10000000;
    void *memory = mmap(wanted, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != wanted) return 1;

    // A form runs with a stack pointer of its own.
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0);
    struct sigaction action = {.sa_handler = stop, .sa_flags = SA_ONSTACK | SA_NODEFER};
    int signals[] = {SIGILL, SIGFPE, SIGSEGV, SIGBUS};
    for (int i = 0; i < 4; i++) sigaction(signals[i], &action, 0);

    setvbuf(stdin, 0, _IOFBF, 1 << 20);
    setvbuf(stdout, 0, _IOFBF, 1 << 20);
    while (fread(&state, sizeof state, 1, stdin)) {
        memcpy(memory, state.memory, sizeof state.memory);
        if (!sigsetjmp(stopped, 0)) run_form();
        memcpy(state.memory, memory, sizeof state.memory);
        fwrite(&state, sizeof state, 1, stdout);
    }
    return 0;
}
