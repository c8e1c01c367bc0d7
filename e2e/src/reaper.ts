/**
 * Cleans up after this process however it ends, even by SIGKILL: a detached shell holds the
 * other end of a pipe, and acts when the pipe closes.
 */
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

const SCRIPT = `
pids=' '; paths=()
while read -r verb subject; do
  case $verb in
    kill) pids+="$subject " ;;
    spare) pids=\${pids/ $subject / } ;;
    remove) paths+=("$subject") ;;
  esac
done
kill -KILL $pids
rm -rf -- "\${paths[@]}" || { sleep 1; rm -rf -- "\${paths[@]}"; }`;

let pipe: Socket | undefined;

function tell(line: string): void {
  if (!pipe) {
    const shell = spawn('bash', ['-c', SCRIPT], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    shell.unref();
    pipe = (shell.stdin as Socket).unref();
  }
  pipe.write(`${line}\n`);
}

/**
 * Returns a function that cancels the clean-up. Call it when the process ends, as its id may be
 * reused.
 */
export function killAtExit(pid: number): () => void {
  tell(`kill ${pid}`);
  return () => tell(`spare ${pid}`);
}

export function removeAtExit(path: string): void {
  tell(`remove ${path}`);
}
