/**
 * Draws a partition's offsets as bars: what was produced, what is in the log, and for each consumer
 * group what was served and its verdicts.
 */
import {
  beforeStart,
  categoryOf,
  type GroupView,
  type JudgedRange,
  type PartitionView,
} from '@kafka-gatekeeper/ledger/view';
import { Fragment, type ReactNode } from 'react';
import { Card, Empty } from '../ui/blocks.tsx';
import { formatCount, formatOffsets, plural } from '../ui/format.ts';
import { StatusBadge } from '../ui/indicators.tsx';
import { offsetScale, ticksOf } from './offset-scale.ts';
import { VerdictStatus, verdictLabel } from './verdicts.tsx';

interface Piece {
  begin: number;
  end: number;
  /** The style sheet picks the colour of this piece of the bar by this value. */
  verdict?: string;
  word?: string;
  note?: string;
}

function pieceOf(range: JudgedRange): Piece {
  const { begin, end, reason, withheld, acknowledged } = range;
  const verdict = categoryOf(range);
  const notes = [
    verdict !== 'earlier-method' && reason,
    withheld && `${formatCount(withheld)} withheld`,
    acknowledged && 'acknowledged',
  ];
  return {
    begin,
    end,
    verdict,
    word: verdictLabel(verdict),
    note: notes.filter(Boolean).join(', '),
  };
}

function verdictPieces(view: PartitionView, group: GroupView): Piece[] {
  const before = beforeStart(view, group);
  const pieces = group.ranges.map(pieceOf);
  if (!before) return pieces;
  return [{ ...before, verdict: 'before-start', word: "before the group's start" }, ...pieces];
}

interface TrackProps {
  name: string;
  /** The label for pieces that have no `word` of their own. */
  word: string;
  pieces: readonly Piece[];
  scale: ReadonlyMap<number, number>;
  className?: string;
}

function Track({ name, word, pieces, scale, className = '' }: TrackProps): ReactNode {
  const drawn = pieces.filter(({ begin, end }) => end > begin);
  const label = (piece: Piece): string =>
    `${piece.word ?? word} ${formatOffsets(piece)}${piece.note ? ` (${piece.note})` : ''}`;
  return (
    <div
      className={`track ${className}`}
      role="img"
      aria-label={`${name}: ${drawn.map(label).join(', ') || 'nothing'}`}
    >
      {drawn.map((piece, index) => {
        const left = scale.get(piece.begin)!;
        const width = scale.get(piece.end)! - left;
        return (
          <span
            key={index}
            data-verdict={piece.verdict ?? 'seen'}
            title={label(piece)}
            style={{ left: `${left}%`, width: `${width}%` }}
          >
            {width > 4 && label(piece)}
          </span>
        );
      })}
    </div>
  );
}

function notesOn({ committed, clients, redelivered, withheld }: GroupView): string {
  return [
    committed === null ? 'No commit yet' : `Committed at ${formatCount(committed)}`,
    clients.length > 0 && `read by ${clients.join(', ')}`,
    redelivered > 0 && `${formatCount(redelivered)} served twice or more`,
    withheld > 0 && `${plural(withheld, 'record')} quarantined`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function PartitionDiagram({ view }: { view: PartitionView }): ReactNode {
  const { partition, produced, log, faults, groups, deleted } = view;
  const scale = offsetScale([
    ...produced,
    log,
    ...faults,
    ...groups.flatMap((group) => [...group.served, ...verdictPieces(view, group)]),
  ]);
  return (
    <Card
      title={`Partition ${partition}${deleted ? ', before the topic was deleted' : ''}`}
      tools={deleted && <StatusBadge tone="warn">Deleted</StatusBadge>}
    >
      {scale.size < 2 ? (
        <Empty title="No records yet" />
      ) : (
        <div className="tiers card-body">
          <span className="label muted">Offset</span>
          <div className="ticks" aria-hidden>
            {ticksOf(scale).map(([offset, place]) => (
              <span key={offset} style={{ left: `${place}%` }}>
                {formatCount(offset)}
              </span>
            ))}
          </div>
          <strong className="label">Producers</strong>
          <Track name="Producers" word="acknowledged" pieces={produced} scale={scale} />
          <strong className="label">Broker</strong>
          <Track
            name="Broker"
            word="in the log"
            pieces={[log, ...faults.map(pieceOf)]}
            scale={scale}
          />
          {groups.map((group) => (
            <Fragment key={group.group}>
              <strong className="label group">{group.group}</strong>
              <Track
                name={`Served to ${group.group}`}
                word="served"
                pieces={group.served}
                scale={scale}
                className="group"
              />
              <span className="label muted">
                Verdict {group.stalled && <VerdictStatus verdict="stalled" />}
              </span>
              <Track
                name={`Verdicts of ${group.group}`}
                word=""
                pieces={verdictPieces(view, group)}
                scale={scale}
              />
              <span />
              <span className="muted small wrap">{notesOn(group)}</span>
            </Fragment>
          ))}
        </div>
      )}
    </Card>
  );
}
