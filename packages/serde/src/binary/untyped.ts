/** Builds the values of a binary record whose type no rule declares. */
import { RepeatedKey, TooManyValues } from '../decoder.ts';
import { parseInt64 } from '../numbers.ts';
import type { UntypedValue } from '../values.ts';
import { DatumList, DatumMap, ExactNumber, SparseDatumMap, type Datum } from './datum.ts';
import { MapWithDefaults } from './map-with-defaults.ts';

const BASE_VALUES = 1_000_000;
const VALUES_PER_BYTE = 2;
/** A list or a map takes the time and the memory of several plain values. */
const VALUES_PER_COLLECTION = 4;

/**
 * One read of a list or a map. It counts the values that it builds, because the size of a record
 * bounds them only loosely: in Avro, a null and a record take no bytes of their own.
 */
export class UntypedBuilder {
  #valuesLeft: number;

  constructor(recordBytes: number) {
    this.#valuesLeft = BASE_VALUES + recordBytes * VALUES_PER_BYTE;
  }

  build(datum: Datum): UntypedValue {
    const isCollection = datum instanceof DatumMap || datum instanceof DatumList;
    this.#valuesLeft -= isCollection ? VALUES_PER_COLLECTION : 1;
    if (this.#valuesLeft < 0) throw new TooManyValues();
    if (datum instanceof SparseDatumMap) return this.#sparseMap(datum);
    if (datum instanceof DatumMap) return this.#map(datum);
    if (datum instanceof DatumList) return Array.from(datum.items(), (item) => this.build(item));
    if (!(datum instanceof ExactNumber)) return datum;
    // As in JSON, an undeclared number is an int if it is written as one, and otherwise a double.
    const { text } = datum;
    return (/[.e]/.test(text) ? undefined : parseInt64(text)) ?? Number(text);
  }

  #map(map: DatumMap): UntypedValue {
    const entries = new Map<string, UntypedValue>();
    for (const [key, value] of map.entries()) {
      if (entries.has(key)) throw new RepeatedKey();
      entries.set(key, this.build(value));
    }
    for (const [key, value] of entries) if (value === null) entries.delete(key);
    return entries;
  }

  #sparseMap(map: SparseDatumMap): UntypedValue {
    const entries = new MapWithDefaults(map.defaults());
    for (const [key, value] of map.writtenEntries()) {
      if (value !== null) entries.set(key, this.build(value));
    }
    return entries;
  }
}
