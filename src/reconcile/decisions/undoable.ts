export const CAN_BE_UNDONE = ['assign', 'note', 'match', 'unmatch', 'write-off', 'reopen', 'excuse'];
