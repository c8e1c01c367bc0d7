import { runTask } from '../records/task.ts';
import { tryOnHistory } from './try-on-history.ts';

await runTask(tryOnHistory);
