export const boardUri = 'bench://board';
export const callerHeader = 'x-caller';
