/** What browser/scripts.py gives to the files in browser/page/. */
declare const options: { seed: string; time: number | null; waits: boolean };
