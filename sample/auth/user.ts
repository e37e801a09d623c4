export type Role = 'customer' | 'support';

export interface User {
  id: string;
  role: Role;
}

export interface AuthenticatedRequest {
  headers: { authorization?: string };
  user: User;
}
