import type { SeriesId, SeriesView } from '@kafka-gatekeeper/monitors/view';

/** The auditor's monitors. Their series hold field values, which not every caller may see. */
export interface MonitorsSource {
  /** Every series. The windows may be left out. */
  series(): readonly SeriesView[];
  /** One series, with the windows of its chart. */
  history(id: SeriesId): Promise<SeriesView | undefined>;
  /** Resolves once the change is stored, or to false if the owner cannot be forgotten. */
  acknowledgeGone(id: SeriesId, by: string): Promise<boolean>;
}
