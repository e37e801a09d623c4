// @ts-expect-error class-transformer ships this module's types in another folder.
import { defaultMetadataStorage } from 'class-transformer/cjs/storage.js';
import type { MetadataStorage } from 'class-transformer/types/MetadataStorage.js';

/** What `@Type`, `@Expose`, `@Exclude` and `@Transform` recorded. The package's index does not export it. */
export const transformerMetadata = defaultMetadataStorage as MetadataStorage;
