/* Flips as many discs as it can.
 *   cc -O2 -o greedy examples/greedy.c && outflank match exec:./greedy random
 */
#include <stdio.h>

static int flips(const char *board, int square, char me) {
    int total = 0;
    for (int down = -1; down <= 1; down++)
        for (int right = -1; right <= 1; right++)
            for (int run = 0;; run++) {
                int row = square / 8 + (run + 1) * down, column = square % 8 + (run + 1) * right;
                if (row < 0 || row > 7 || column < 0 || column > 7 || board[8 * row + column] == '-') break;
                if (board[8 * row + column] == me) {
                    total += run;
                    break;
                }
            }
    return total;
}

int main(void) {
    char line[1024]; /* 64 squares, a space, the side to move, and perhaps more fields */
    while (fgets(line, sizeof line, stdin)) {
        int best = 0, most = 0;
        for (int square = 0; square < 64; square++) {
            int count = line[square] == '-' ? flips(line, square, line[65]) : 0;
            if (count > most) best = square, most = count;
        }
        printf("%c%d\n", 'a' + best % 8, best / 8 + 1);
        fflush(stdout); /* or the move stays in a buffer, and the game is lost on time */
    }
    return 0;
}
