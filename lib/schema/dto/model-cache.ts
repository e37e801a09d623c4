import type { Type } from '@nestjs/common';
import type { DtoModel, ModelOf } from './dto.model.js';

export function emptyModel(type: Type): DtoModel {
  return { type: type as Type<object>, fields: [], hidden: [], problems: [] };
}

/** A model is cached before it is filled, so that a class can contain itself. */
export function modelCache(fill: (model: DtoModel, modelOf: ModelOf) => void): ModelOf {
  const models = new Map<Type, DtoModel>();
  const modelOf: ModelOf = (type) => {
    let model = models.get(type);
    if (!model) {
      models.set(type, (model = emptyModel(type)));
      fill(model, modelOf);
    }
    return model;
  };
  return modelOf;
}
